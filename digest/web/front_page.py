"""Daily Papers."""

from calendar import SATURDAY
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.admission import our_domains
from accounts.models import Topic
from digest.feedback.followed_list import list_of
from digest.following.own_topics import own_topic_ids
from digest.membership.sso.configuration import provider_name
from digest.papers.catalogue import failing_sources, is_fetching
from digest.papers.configured_sources import all_sources, offered_topics
from digest.papers.listings import Listing, Order, Span, list_papers
from digest.papers.pinned_and_hidden import pinned_papers
from digest.rendering.wording import long_date, short_date
from digest.web.forms import AddressForm, SignUpForm, by_field
from digest.web.limits import TooMuchWorkError, costly
from digest.web.pages import page
from digest.web.reader_cookie import may_browse, reader_of, send_to_sign_in
from digest.web.voting import votes_of

ALL_TOPICS = "all"
OWN_TOPICS_KEPT = timedelta(hours=1)


@dataclass(frozen=True)
class Place:
    """Where in the catalogue a visitor is."""

    day: date | None = None
    span: Span = Span.DAY
    order: Order = Order.TRENDING
    topic: Topic | None = None
    # Whether a reader has asked for all topics, in place of their own fields.
    is_all: bool = False

    def link(self, page: int = 1, **changes: Any) -> str:
        day, span, order, topic, is_all = (vars(self) | changes).values()
        query = {
            "date": day,
            "by": span != Span.DAY and span,
            "sort": order != Order.TRENDING and order,
            "topic": topic.pk if topic else is_all and ALL_TOPICS,
            "page": page > 1 and page,
        }
        given = "&".join(f"{name}={value}" for name, value in query.items() if value)
        return f"/?{given}#papers" if given else "/#papers"


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not may_browse(request) and request.GET.keys() & {"date", "by", "sort", "topic", "page"}:
        return send_to_sign_in(request)
    return front_page(request, SignUpForm())


def front_page(request: HttpRequest, form: Any, status: int = 200, **context: Any) -> HttpResponse:
    if not may_browse(request):
        return _private_front_page(request, form, status, context)
    topics = list(offered_topics())
    place = _read_place(request, topics)
    own = _own_topics(request, topics)
    shown = [place.topic] if place.topic else [] if place.is_all else own
    listing = list_papers(place.day, place.span, place.order, place.topic, request.GET.get("page", ""), shown)
    is_first_page = listing and not ((place.day and listing.later) or place.topic or listing.page.has_previous())
    pins = pinned_papers() if is_first_page else []
    papers = [*pins, *(paper for paper in listing.papers if paper not in pins)] if listing else []
    return page(
        request,
        "home",
        status,
        form=form,
        place=place,
        listing=listing,
        period=listing and _period(listing, place.span),
        topics=by_field(topics),
        own_topics=own,
        is_own=bool(shown) and not place.topic,
        spans=Span,
        day_within=_day_within(place, listing, bool(shown)),
        orders=Order,
        notices=[*_missed_day(place, listing), *_notices(listing)],
        lacks_trend=listing and listing.papers and not listing.has_signal and place.order is Order.TRENDING,
        papers=papers,
        pins=pins,
        votes=votes_of(request, papers),
        **{"shown": None} | context,
    )


def _private_front_page(request: HttpRequest, form: Any, status: int, context: dict[str, Any]) -> HttpResponse:
    return page(
        request,
        "private_home",
        status,
        form=form,
        sign_in_form=AddressForm(auto_id="sign_in_%s"),
        provider=provider_name(),
        domains=our_domains(),
        topics=by_field(offered_topics()),
        is_joining=request.method == "POST",
        hides_papers=True,
        **{"shown": None} | context,
    )


def _own_topics(request: HttpRequest, topics: list[Topic]) -> list[Topic]:
    """Those of the topics that are the reader's own fields. They are kept while the reader's list stays the same."""
    reader = reader_of(request)
    if reader is None:
        return []
    rows = [(row.key, row.text, row.without) for row in list_of(reader)]
    key = f"own-topics:{reader.pk}:{sha256(repr(rows).encode()).hexdigest()}"
    if (ids := cache.get(key)) is None:
        with suppress(TooMuchWorkError), costly(request, "preview"):
            ids = own_topic_ids(reader)
        if ids:
            cache.set(key, ids, OWN_TOPICS_KEPT.total_seconds())
    return [topic for topic in topics if topic.pk in (ids or ())]


def _read_place(request: HttpRequest, topics: list[Topic]) -> Place:
    given = {name: value for name, value in request.GET.items() if value}
    by_id = {str(one.pk): one for one in topics}
    topic = request.GET.get("topic", "")
    with suppress(ValueError, KeyError):
        return Place(
            day=date.fromisoformat(str(given["date"])) if "date" in given else None,
            span=Span(str(given.get("by", Span.DAY))),
            order=Order(str(given.get("sort", Order.TRENDING))),
            topic=None if topic in ("", ALL_TOPICS) else by_id[topic],
            is_all=topic == ALL_TOPICS,
        )
    raise Http404


def _period(listing: Listing, span: Span) -> str:
    if span is Span.WEEK:
        return f"{listing.first.day} {listing.first:%b} to {short_date(listing.last)}"
    return f"{listing.first:%B %Y}" if span is Span.MONTH else f"{listing.first:%a} {short_date(listing.first)}"


def _day_within(place: Place, listing: Listing | None, is_narrowed: bool) -> date | None:
    """The day that another period opens on. From a week or a month, it is one with papers, and a weekday if any is."""
    if not (listing and place.day) or place.span is Span.DAY:
        return place.day
    days = {paper.listed_on for paper in listing.papers} | (set() if is_narrowed else {place.day})
    return max(days, key=lambda day: (day.weekday() < SATURDAY, day == place.day, day), default=place.day)


def _missed_day(place: Place, listing: Listing | None) -> list[str]:
    if not (listing and place.day) or listing.first <= place.day <= listing.last:
        return []
    wanted = long_date(place.day)
    when = f"on {wanted}" if place.span is Span.DAY else f"in the {place.span} of {wanted}"
    which = f"last {place.span} before it" if listing.last < place.day else f"first {place.span}"
    return [f"No papers were listed {when}. This is the {which} that has some."]


def _notices(listing: Listing | None) -> list[str]:
    if failing := failing_sources():
        return [f"{' and '.join(failing)} cannot be reached just now, so papers may be missing. We keep trying."]
    if listing is None and not all_sources():
        return ["This site lists no papers yet. You can subscribe now: your first digest follows when it has some."]
    if listing is None:
        return ["Papers are on their way. You can subscribe now: your first digest follows when they are ready."]
    return ["More papers are on their way."] if is_fetching() else []


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    closed = ["/"] if settings.PRIVATE_SITE else ["/?", "/search", "/bibtex/", "/me", "/admin/", "/api/", "/sso/"]
    rules = "".join(f"Disallow: {path}\n" for path in closed)
    return HttpResponse(f"User-agent: *\n{rules}", "text/plain")
