"""Rendering a page, and the small pages that say one thing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header

from accounts.models import Subscriber
from digest.editions.cards import summary_of
from digest.feedback.votes import PaperVotes
from digest.papers.configured_sources import describe_sources
from digest.papers.listings import PAGE_SIZE
from digest.papers.summaries import marked_parts
from digest.web.places import navigation
from digest.web.reader_cookie import has_lab, may_browse, reader_of


def page(request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
    # On the page of a mail's link, the first form stays the link's own.
    is_of_a_mail = request.resolver_match and "token" in request.resolver_match.kwargs
    shared: dict[str, Any] = {
        "reader": reader_of(request),
        "may_search": may_browse(request) and not is_of_a_mail,
        "messages": messages.get_messages(request),
        "describe_sources": describe_sources,
        "summary_of": summary_of,
        "marked_parts": marked_parts,
        "votes": PaperVotes(),
        "once_resumed": once_resumed,
        "navigation": lambda: navigation(request.path, has_lab(request)),
    }
    response = render(request, f"web/{template}.html", shared | context, status=status, using="jinja2")
    patch_cache_control(response, private=True)
    return response


def wanted_page(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page:
    """The page of a list or a query that the address asks for."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


@contextmanager
def showing_refusal(request: HttpRequest) -> Iterator[None]:
    """If the block raises ValidationError, the next page says why."""
    try:
        yield
    except ValidationError as error:
        messages.error(request, error.messages[0])


def once_resumed(reader: Subscriber) -> str:
    """The words that must end a promise of mail to a reader who gets none just now. Empty for one who does."""
    if reader.state == Subscriber.State.ACTIVE:
        return ""
    return ", once your pause ends" if reader.state == Subscriber.State.PAUSED else ", if you subscribe again"


def notice(request: HttpRequest, heading: str, *paragraphs: str, button: str = "", status: int = 200) -> HttpResponse:
    return page(request, "notice", status, heading=heading, paragraphs=paragraphs, button=button)


def ask_first(request: HttpRequest, heading: str, *paragraphs: str, button: str, cancel: str) -> HttpResponse:
    """A page that asks before something that cannot be undone. `cancel` is the route that leads away."""
    return page(request, "ask_first", heading=heading, paragraphs=paragraphs, button=button, cancel=cancel)


def download(name: str, content_type: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, f"{content_type}; charset=utf-8", headers=headers)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "If this link came from a mail, check that it was copied whole."
    return notice(request, "There is nothing at this address", advice, status=404)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "Go back, reload the page and try again."
    where = f"This site's address is {settings.SITE_URL}."
    return notice(request, "That request could not be read", advice, where, status=400)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "Go back, reload the page and try again. Forms need this site's cookies."
    return notice(request, "That form has expired", advice, status=403)
