"""How often a client may ask for costly pages, and how much it may send."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from accounts.csv_table import MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE
from digest.outbox.mail_limits import A_CLIENT
from digest.plumbing.quotas import may_use
from digest.references.reading import MAX_BYTES, TOO_LARGE
from digest.web.pages import notice
from digest.web.proxies import client_of

A_MINUTE = {"search": 60, "preview": 60, "paper": 120, "export": 10, "api": 120}
SECONDS_A_REQUEST = 0.5
TOO_MUCH_MAIL = "A lot of mail has been asked for from your network. Please try again in an hour."
_UPLOADS = {"my-library": (MAX_BYTES, TOO_LARGE), "import-list": (MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE)}
SLOW_DOWN = "That was a lot of requests. Please wait a minute and try again."
# Of a web process's eight threads, so that some are always free for unsubscribing and /healthz.
COSTLY_AT_ONCE = 5
COSTLY_AT_ONCE_A_CLIENT = 3
BUSY = "The site is busy just now. Please try again in a moment."

_at_work: list[str] = []
_counting = threading.Lock()


class TooManyAtOnceError(Exception):
    pass


def is_over_limit(request: HttpRequest, kind: str) -> bool:
    """Counted in this process's memory, since it is this process's CPU that the limit guards."""
    return _count(request, kind, 1) > A_MINUTE[kind]


@contextmanager
def charging_for_time(request: HttpRequest, kind: str) -> Iterator[None]:
    """A phrase of the commonest words takes seconds, and so counts as several requests. Raises TooManyAtOnceError."""
    start = time.monotonic()
    with one_of_a_few(request):
        yield
    _count(request, kind, int((time.monotonic() - start) / SECONDS_A_REQUEST))


@contextmanager
def one_of_a_few(request: HttpRequest) -> Iterator[None]:
    """Raises TooManyAtOnceError and does not wait, since waiting would take a thread too."""
    client = client_of(request)
    with _counting:
        if len(_at_work) >= COSTLY_AT_ONCE or _at_work.count(client) >= COSTLY_AT_ONCE_A_CLIENT:
            raise TooManyAtOnceError
        _at_work.append(client)
    try:
        yield
    finally:
        with _counting:
            _at_work.remove(client)


def is_token_over_limit(request: HttpRequest, token_id: int) -> bool:
    """Wherever it is used from."""
    return _count(request, "api", 1, f"token-{token_id}") > A_MINUTE["api"]


def _count(request: HttpRequest, kind: str, requests: int, whose: str = "") -> int:
    key = f"{kind}/{whose or client_of(request)}/{int(time.time() // 60)}"
    cache.add(key, 0, timeout=120)
    return cache.incr(key, requests)


def has_asked_for_too_much_mail(request: HttpRequest) -> bool:
    return not may_use(A_CLIENT, client_of(request))


def too_many_requests(request: HttpRequest) -> HttpResponse:
    response = notice(request, "One moment, please", SLOW_DOWN, status=429)
    response["Retry-After"] = 60
    return response


def refuse_large_bodies(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware. Django's own limit leaves files out."""

    def checked(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or "0"
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if not str(length).isdecimal() or int(length) <= limit:
            return get_response(request)
        uploads = {reverse(route): upload for route, upload in _UPLOADS.items()}
        largest, refusal = uploads.get(request.path, (0, f"A request may be {limit // 1_000_000} MB."))
        if int(length) > largest + limit:
            return notice(request, "That is too large", refusal, status=413)
        return get_response(request)

    return checked
