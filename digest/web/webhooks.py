"""Where a mail provider reports bounces and complaints."""

from base64 import b64encode
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import resolve
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt

from digest.outbox.bounces.provider_events import act_on


@csrf_exempt
def tracking(request: HttpRequest, provider: str) -> HttpResponse:
    """django-anymail would leave it open to all when there is no secret."""
    secret = getattr(settings, "ANYMAIL", {}).get("WEBHOOK_SECRET")
    if provider != settings.MAIL_PROVIDER or not secret:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), b"Basic " + b64encode(secret.encode())):
        # Amazon sends its credentials only when challenged.
        return HttpResponse(status=401, headers={"WWW-Authenticate": 'Basic realm="webhook"'})
    from anymail import signals

    signals.tracking.connect(_on_event)
    try:
        response: HttpResponse = resolve(f"/{provider}/tracking/", "anymail.urls").func(request)
    except (SuspiciousOperation, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return HttpResponse("The signature is wrong, or this is no event of that provider.", "text/plain", status=400)
    return response


def _on_event(event: Any, **_: Any) -> None:
    act_on(event)
