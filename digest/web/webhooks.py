"""Where a mail provider reports bounces and complaints."""

import logging
from base64 import b64encode
from contextvars import ContextVar
from functools import partial
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import resolve
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt

from digest.outbox.bounces.provider_events import act_on
from digest.plumbing.setbacks import describe, try_each

_received: ContextVar[list[Any]] = ContextVar("events")

log = logging.getLogger(__name__)


@csrf_exempt
def tracking(request: HttpRequest, provider: str) -> HttpResponse:
    """Act on the events that the mail provider posts, once the webhook's secret is checked.

    django-anymail would leave the webhook open to all when there is no secret.
    """
    secret = getattr(settings, "ANYMAIL", {}).get("WEBHOOK_SECRET")
    if provider != settings.MAIL_PROVIDER or not secret:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), b"Basic " + b64encode(secret.encode())):
        # Amazon sends its credentials only when challenged.
        return HttpResponse(status=401, headers={"WWW-Authenticate": 'Basic realm="webhook"'})
    from anymail import signals

    signals.tracking.connect(_on_event)
    events: list[Any] = []
    _received.set(events)
    try:
        response: HttpResponse = resolve(f"/{provider}/tracking/", "anymail.urls").func(request)
    except (SuspiciousOperation, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        log.warning("A request to the webhook was refused: %s", describe(error))
        return HttpResponse("The signature is wrong, or this is no event of that provider.", "text/plain", status=400)
    # Only now, so that an error of ours is not taken for the provider's. It is answered with 500, and they try again.
    try_each(partial(act_on, event) for event in events)
    return response


def _on_event(event: Any, **_: Any) -> None:
    _received.get().append(event)
