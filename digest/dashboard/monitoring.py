"""/healthz, for an uptime monitor."""

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from digest.dashboard.stalls import faults_for_a_monitor


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        faults = faults_for_a_monitor()
    except Error:
        faults = ["The database does not answer."]
    return HttpResponse("\n".join([*(faults or ["ok"]), ""]), "text/plain; charset=utf-8", 503 if faults else 200)
