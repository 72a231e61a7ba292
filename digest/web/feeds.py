"""Atom feeds: the front page, each topic, and a reader's own editions."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page, require_safe

from accounts import access
from accounts.models import Topic
from accounts.tokens import Purpose
from digest.editions.archive import latest_picks
from digest.papers.browsing import front_pages
from digest.papers.models import Paper
from digest.rendering.environment import render, site_link
from digest.web.front_page import Place

PRIVATE_ENTRIES = 100
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

# A paper, when it was news, and why it is here.
Entry = tuple[Paper, datetime, str]


@require_safe
@conditional_page
@cache_control(max_age=900)
def public(request: HttpRequest, topic_id: int | None = None) -> HttpResponse:
    topic = None if topic_id is None else get_object_or_404(Topic, pk=topic_id)
    entries = [(paper, datetime.combine(paper.listed_on, time(), UTC), "") for paper in front_pages(topic)]
    home = settings.SITE_URL + Place(topic=topic).link()
    return _feed(request, topic.name if topic else "Daily Papers", settings.SITE_URL + request.path, home, entries)


@require_safe
@conditional_page
@cache_control(private=True, no_cache=True)
def private(request: HttpRequest, key: str) -> HttpResponse:
    reader = access.holder_of(key, Purpose.FEED)
    if reader is None:
        raise Http404
    entries = [(pick.paper, pick.edition.created_at, pick.why) for pick in latest_picks(reader, PRIVATE_ENTRIES)]
    return _feed(request, "For you", f"{site_link('my-page')}#feed-{reader.pk}", site_link("my-page"), entries)


def _feed(request: HttpRequest, title: str, feed_id: str, home: str, entries: Sequence[Entry]) -> HttpResponse:
    updated = max((moment for _, moment, _ in entries), default=datetime(2000, 1, 1, tzinfo=UTC))
    address = settings.SITE_URL + request.path
    xml = render("web/feed.xml", title=title, id=feed_id, address=address, home=home, updated=updated, entries=entries)
    return HttpResponse(_NOT_XML.sub("", xml), "application/atom+xml; charset=utf-8")


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    rules = "".join(f"Disallow: {path}\n" for path in ("/?", "/search", "/bibtex/", "/me", "/admin/"))
    return HttpResponse(f"User-agent: *\n{rules}", "text/plain")
