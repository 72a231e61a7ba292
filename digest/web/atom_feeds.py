"""Atom feeds: the front page, each topic, a reader's own editions, and a lab's shared papers."""

from collections.abc import Sequence
from datetime import UTC, datetime, time
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.feedgenerator import Atom1Feed
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page, require_safe

from accounts import access
from accounts.admission import is_shut_out
from accounts.models import Topic
from accounts.tokens import Purpose, read_revocable_token
from digest.editions.archive import latest_picks
from digest.labs.models import Member
from digest.labs.sharing import shares_of
from digest.papers.listings import front_pages
from digest.papers.models import Paper
from digest.papers.text import plain_line, shorten
from digest.rendering.links import site_link
from digest.rendering.wording import credits_of
from digest.web.front_page import Place

PRIVATE_ENTRIES = 100
ABSTRACT_LENGTH = 5_000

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
    picks = latest_picks(reader, PRIVATE_ENTRIES)
    entries = [(pick.paper, pick.delivery.created_at, pick.why) for pick in picks if pick.delivery]
    return _feed(request, "For you", f"{site_link('my-page')}#feed-{reader.pk}", site_link("my-page"), entries)


@require_safe
@conditional_page
@cache_control(private=True, no_cache=True)
def of_lab(request: HttpRequest, key: str) -> HttpResponse:
    """The Atom feed of a lab's shared papers. Each member has an address of their own, which ends when they leave."""
    member_id, epoch = read_revocable_token(Purpose.LAB_FEED, key) or (0, 0)
    member = get_object_or_404(Member, pk=member_id, feed_epoch=epoch)
    if is_shut_out(member.subscriber_id):
        raise Http404
    lab = member.lab
    entries: dict[int, Entry] = {}
    for share in reversed(shares_of(lab)[:PRIVATE_ENTRIES]):
        why = f"Shared by {share.member.name}" + (f": “{share.comment}”" if share.comment else "")
        earlier = entries.pop(share.paper_id, None)
        entries[share.paper_id] = share.paper, share.shared_at, f"{earlier[2]} · {why}" if earlier else why
    return _feed(request, lab.name, site_link("lab", lab.pk), site_link("lab", lab.pk), list(entries.values())[::-1])


class _PaperFeed(Atom1Feed):
    def add_item_elements(self, handler: Any, item: dict[str, Any]) -> None:
        super().add_item_elements(handler, item)
        # Django's own summary is marked as HTML, and an abstract is plain text.
        handler.addQuickElement("summary", item["summary"], {"type": "text"})
        for label, address in item["links"]:
            handler.addQuickElement("link", "", {"rel": "related", "title": label, "href": address})

    def latest_post_date(self) -> datetime:
        """The date of the newest entry, or a fixed one if there is none.

        An empty feed must not change with the clock, or it would never answer 304.
        """
        return super().latest_post_date() if self.items else datetime(2000, 1, 1, tzinfo=UTC)


def _feed(request: HttpRequest, title: str, feed_id: str, home: str, entries: Sequence[Entry]) -> HttpResponse:
    feed = _PaperFeed(
        title=f"{plain_line(title)} · {settings.SITE_NAME}",
        link=home,
        description=None,
        subtitle="Thank you to arXiv for use of its open access interoperability.",
        language="en",
        author_name=settings.SITE_NAME,
        feed_url=settings.SITE_URL + request.path,
        feed_guid=feed_id,
    )
    for paper, moment, why in entries:
        address = site_link("paper", paper.key)
        abstract = shorten(paper.abstract, ABSTRACT_LENGTH)
        feed.add_item(
            title=plain_line(paper.marked_title),
            link=address,
            description=None,  # type: ignore[arg-type]
            unique_id=address,
            updateddate=moment,
            author_name=plain_line(credits_of(paper)) or None,
            categories=paper.categories,
            summary=plain_line(f"{why}. {abstract}" if why else abstract),
            links=paper.links,
        )
    return HttpResponse(feed.writeString("utf-8"), feed.content_type)
