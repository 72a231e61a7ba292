"""Where the links that stop mail lead.

Scanners open every link, so GET only shows a button. The token is the credential, and a mailbox provider's POST has no
cookie, so these views need no CSRF check.
"""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from accounts import states
from accounts.admission import is_admitted
from accounts.models import Subscriber
from accounts.tokens import Purpose, read_token
from digest.watches.watching import has_same_day_mail, stop_same_day_mail
from digest.web.pages import page
from digest.web.reader_cookie import reader_of
from digest.web.redirects import go_back


@csrf_exempt
@never_cache
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    subscriber_id = read_token(Purpose.UNSUBSCRIBE, token)
    if subscriber_id is None:
        raise Http404
    if request.method == "POST":
        states.unsubscribe(subscriber_id)
        if "next" in request.POST:
            return go_back(request)
    owner = Subscriber.objects.filter(pk=subscriber_id).first()
    has_left = owner is None or owner.state == Subscriber.State.UNSUBSCRIBED
    may_return = has_left and owner is not None and is_admitted(owner)
    return page(request, "unsubscribe", has_left=has_left, may_return=may_return, **_whose(request, owner))


@csrf_exempt
@never_cache
def stop_alerts(request: HttpRequest, token: str) -> HttpResponse:
    """The page that stops a reader's same-day mail on POST. The watches and the digest go on."""
    subscriber_id = read_token(Purpose.STOP_ALERTS, token)
    if subscriber_id is None:
        raise Http404
    if request.method == "POST":
        stop_same_day_mail(subscriber_id)
        if "next" in request.POST:
            return go_back(request)
    whose = _whose(request, Subscriber.objects.filter(pk=subscriber_id).first())
    return page(request, "stop_alerts", has_stopped=not has_same_day_mail(subscriber_id), **whose)


def _whose(request: HttpRequest, owner: Subscriber | None) -> dict[str, Any]:
    """Mail is forwarded, so the page says whose it stops, but without giving their address away."""
    mailbox, _, domain = (owner.email if owner else "").rpartition("@")
    is_anothers = owner is not None and reader_of(request) not in (None, owner)
    return {"address_hint": f"{mailbox[:1]}…@{domain}" if owner else "", "is_anothers": is_anothers}
