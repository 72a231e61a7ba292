"""A long text from the search box, held in this process's memory so that it need be in no address and no table."""

import secrets
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone

from digest.ranking.drafts import Draft
from digest.web.askers import asker_of
from digest.web.reader_cookie import reader_of

COOKIE = "searcher"
HELD_FOR = timedelta(hours=1)
MOST_HELD = 1_000
# So that nobody can push out everyone else's.
MOST_HELD_AN_ASKER = 50


@dataclass(eq=False)
class HeldText:
    text: str = field(repr=False)
    key: str
    # The value of the cookie that opens it.
    browser: str
    # A reader's closes when they sign out. A visitor's stays open when they sign in.
    reader_id: int | None
    asker: str
    until: datetime
    # It is embedded once, for all pages and filters.
    draft: Draft | None = field(default=None, repr=False)

    def is_open_to(self, request: HttpRequest) -> bool:
        is_same_browser = secrets.compare_digest(self.browser.encode(), request.COOKIES.get(COOKIE, "").encode())
        return is_same_browser and self.reader_id in (None, _reader_id(request))


# The oldest first.
_held: dict[str, HeldText] = {}
_changing = threading.Lock()


def hold(request: HttpRequest, text: str) -> HeldText:
    """Hold the text for an hour from now. The response must be passed to `with_cookie`."""
    asker = asker_of(request)
    reader_id = _reader_id(request)
    with _changing:
        own = [one for one in _held.values() if one.is_open_to(request)]
        until = timezone.now() + HELD_FOR
        if held := next((one for one in own if one.text == text), None):
            del _held[held.key]
            held.until, held.reader_id = until, reader_id
        else:
            browser = own[0].browser if own else secrets.token_urlsafe(16)
            held = HeldText(text, secrets.token_urlsafe(12), browser, reader_id, asker, until)
        of_asker = [one.key for one in _held.values() if one.asker == asker]
        if len(of_asker) >= MOST_HELD_AN_ASKER:
            del _held[of_asker[0]]
        elif len(_held) >= MOST_HELD:
            del _held[next(iter(_held))]
        _held[held.key] = held
    return held


def with_cookie(response: HttpResponse, held: HeldText) -> HttpResponse:
    is_secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(
        COOKIE, held.browser, HELD_FOR, path=reverse("search"), secure=is_secure, httponly=True, samesite="Lax"
    )
    return response


def held_text(request: HttpRequest, key: str) -> HeldText | None:
    """None if it has gone, or is another's."""
    held = _held.get(key)
    return held if held and held.until > timezone.now() and held.is_open_to(request) else None


def forget_old_texts() -> None:
    with _changing:
        while _held and (oldest := next(iter(_held.values()))).until <= timezone.now():
            del _held[oldest.key]


def _reader_id(request: HttpRequest) -> int | None:
    reader = reader_of(request)
    return reader.pk if reader else None
