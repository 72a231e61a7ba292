"""How often someone may ask for each kind of thing, and how many costly pages are made at once."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse

from digest.outbox.mail_limits import A_CLIENT
from digest.plumbing.quotas import may_use
from digest.plumbing.shared_work import own_seconds
from digest.web.askers import asker_of
from digest.web.proxies import client_of
from digest.web.refusals import refuse

# The door counts every request as one of the first three. Views count their costly work as one of the others too.
A_MINUTE = {
    "page": 1_200,
    "form": 300,
    "api": 120,
    "search": 60,
    "preview": 60,
    "paper": 120,
    "export": 10,
    "list": 20,
    "offer": 60,
    "sso": 120,
}
SECONDS_A_REQUEST = 0.5
# So that one slow answer, whatever held it up, never uses up a minute.
MOST_CHARGED = 30
TOO_MUCH_MAIL = "A lot of mail has been asked for from your network. Please try again in an hour."
ONE_MOMENT = "One moment, please"
SLOW_DOWN = "That was a lot of requests. Please wait a minute and try again."
# Of a web process's eight threads, so that some are always free for unsubscribing and /healthz.
COSTLY_AT_ONCE = 5
COSTLY_AT_ONCE_AN_ASKER = 3
BUSY = "The site is busy just now. Please try again in a moment."

_at_work: list[str] = []
_counting = threading.Lock()


class TooMuchWorkError(Exception):
    """Its text is for the asker. Unless a view can do without the work, the door answers with 429."""


class OverRateError(TooMuchWorkError):
    pass


class TooManyAtOnceError(TooMuchWorkError):
    pass


def is_over_limit(request: HttpRequest, kind: str, counts_as: int = 1) -> bool:
    """Count the request, and say whether its asker had already used up this minute's allowance of that kind.

    The count is in this process's memory, since it is this process's CPU that the limit guards.
    """
    return _count(request, kind, counts_as) - counts_as >= A_MINUTE[kind]


def require_allowance(request: HttpRequest, kind: str) -> None:
    """Count the request. Raises OverRateError."""
    if is_over_limit(request, kind):
        raise OverRateError(SLOW_DOWN)


@contextmanager
def costly(request: HttpRequest, kind: str) -> Iterator[None]:
    """Count the request, and run the block as costly work. Raises TooMuchWorkError."""
    require_allowance(request, kind)
    with charging_for_time(request, kind):
        yield


@contextmanager
def charging_for_time(request: HttpRequest, kind: str) -> Iterator[None]:
    """Run the block as costly work, and count the time that it takes against the asker's allowance.

    A phrase of the commonest words takes seconds, and so counts as several requests. Raises TooManyAtOnceError.
    """
    start = own_seconds()
    with limiting_concurrent_work(request):
        yield
    _count(request, kind, min(int((own_seconds() - start) / SECONDS_A_REQUEST), MOST_CHARGED))


@contextmanager
def limiting_concurrent_work(request: HttpRequest) -> Iterator[None]:
    """Hold one of the few places for costly work while the block runs.

    If none is free for the asker, it raises TooManyAtOnceError and does not wait, since waiting would take a thread
    too.
    """
    asker = asker_of(request)
    with _counting:
        if len(_at_work) >= COSTLY_AT_ONCE or _at_work.count(asker) >= COSTLY_AT_ONCE_AN_ASKER:
            raise TooManyAtOnceError(BUSY)
        _at_work.append(asker)
    try:
        yield
    finally:
        with _counting:
            _at_work.remove(asker)


def _count(request: HttpRequest, kind: str, requests: int) -> int:
    # Each of a reader's programs has its own allowance, but for costly work they share the reader's.
    key = f"{kind}/{asker_of(request, by_token=kind == 'api')}/{int(time.time() // 60)}"
    cache.add(key, 0, timeout=120)
    return cache.incr(key, requests)


def has_asked_for_too_much_mail(request: HttpRequest) -> bool:
    return not may_use(A_CLIENT, client_of(request))


def too_many_requests(request: HttpRequest) -> HttpResponse:
    return refuse(request, 429, ONE_MOMENT, SLOW_DOWN, retry_after=60)
