"""A double tap, a reload or Back sends a request again. The second does nothing, and is answered like the first."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest

from digest.plumbing.locks import lock
from digest.plumbing.quotas import Quota, is_used_up, may_use

A_REQUEST = Quota("repeat", 1, timedelta(minutes=5))


def once_a_form(request: HttpRequest, act: Callable[[], object]) -> bool:
    """Run `act` once for a form, however often it is sent, and return whether it was done, now or a moment ago.

    `act` returns False, or raises, if it could not be.
    """
    files = [(file.name, file.size) for _, own in request.FILES.lists() for file in own]
    # Each rendering of a form has a token of its own.
    token = request.POST.get("csrfmiddlewaretoken")
    return _once(token and repr((request.path, sorted(request.POST.lists()), files)), act)


def once_a_browser(request: HttpRequest, act: Callable[[], object], epoch: int = 0) -> bool:
    """Run `act` once for a link that signs a browser in, and return whether it was done, now or a moment ago.

    The same browser may ask again, since a double tap discards the first answer and its cookie.
    """
    browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
    return _once(browser and repr((request.path, browser, epoch)), act)


def _once(fingerprint: str | None, act: Callable[[], object]) -> bool:
    if not fingerprint:
        return act() is not False
    # The second waits for the first at one of 256 locks. In a transaction, every other writer would wait too.
    with lock(f"repeat-{A_REQUEST.key(fingerprint)[:2]}"):
        if is_used_up(A_REQUEST, fingerprint):
            return True
        is_done = act() is not False
        if is_done:
            may_use(A_REQUEST, fingerprint)
        return is_done
