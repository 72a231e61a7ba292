"""The catalogue a day, a week or a month at a time."""

from bisect import bisect_right
from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from django.core.paginator import Page, Paginator
from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import Topic
from digest.papers.catalogue import papers_in_order
from digest.papers.models import LISTED, Filing, Paper
from digest.papers.pinned_and_hidden import shown_papers

PAGE_SIZE = 30
FEED_DAYS = 3
# Nobody upvotes from Friday until some hours into Monday.
WEEKEND = timedelta(days=3)
TOPIC_LOOK_BACK = timedelta(days=31)


class Span(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"

    def around(self, day: date) -> tuple[date, date]:
        """The first and last day of the span that holds this day. Weeks start on Monday."""
        if self is Span.MONTH:
            return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
        if self is Span.WEEK:
            monday = day - timedelta(days=day.weekday())
            return monday, monday + timedelta(days=6)
        return day, day


class Order(StrEnum):
    TRENDING = "trending"
    NEWEST = "newest"


class _Ids:
    """A listing's ids for a paginator. Few have upvotes, so most need no sorting: they come in the index's order."""

    def __init__(self, first: date, last: date, order: Order, topics: Sequence[Topic]) -> None:
        papers = shown_papers().filter(listed_on__range=(first, last)).order_by("-listed_on", "-published", "-pk")
        renowned = Paper.objects.filter(listed_on__range=(first, last), renown__isnull=False)
        renown = {pk: rank or 0 for pk, rank in renowned.values_list("pk", "renown")} if order is Order.TRENDING else {}
        if topics:
            # Counting a topic's papers takes as long as fetching their ids, so all are fetched.
            head = papers.filter(_filed_under(topics))
            rest = papers.none()
        elif order is Order.TRENDING:
            has_signal = Q(upvotes__gt=0) | (Q(pk__in=renowned.values("pk")) if renown else Q())
            head = papers.filter(has_signal)
            rest = papers.exclude(has_signal)
        else:
            head = papers.none()
            rest = papers
        upvotes = dict(head.values_list("pk", "upvotes"))
        self.head = _by_trend(upvotes, renown) if order is Order.TRENDING else list(upvotes)
        self.has_signal = any(count or pk in renown for pk, count in upvotes.items())
        self.rest = rest.values_list("pk", flat=True)

    def count(self) -> int:
        return len(self.head) + self.rest.count()

    def __getitem__(self, places: slice) -> list[int]:
        start, stop = (max(0, (place or 0) - len(self.head)) for place in (places.start, places.stop))
        return [*self.head[places], *self.rest[start:stop]]


def _by_trend(upvotes: dict[int, int], renown: dict[int, float]) -> list[int]:
    """The papers' ids, highest first by upvotes or by renown, whichever ranks a paper higher.

    Renown is a rank between 0 and 1, so upvotes are made into one too.
    """
    counts = sorted(filter(None, upvotes.values()))
    return sorted(
        upvotes, key=lambda pk: -max(bisect_right(counts, upvotes[pk]) / (len(counts) + 1), renown.get(pk, 0))
    )


@dataclass(frozen=True)
class Listing:
    # The day that the span was drawn around.
    day: date
    first: date
    last: date
    # The nearest days with papers outside the span.
    earlier: date | None
    later: date | None
    page: Page
    papers: list[Paper]
    # Whether any of its papers has upvotes, readers or citations to trend by.
    has_signal: bool = True


def list_papers(
    wanted: date | None,
    span: Span,
    order: Order,
    topic: Topic | None,
    page_number: str,
    own_topics: Sequence[Topic] = (),
) -> Listing | None:
    """One page of the listing for a day, a week or a month; None if there are no papers.

    The span is around the latest day with papers, up to the one wanted. If none is wanted, a recent day with upvotes is
    preferred. Without a `topic`, the listing has the papers of any of `own_topics`, if there are some.
    """
    topics = [topic] if topic else own_topics
    # No paper is listed that late, and the week around a later day would run off the calendar.
    until = min(wanted or date.max, date(9999, 1, 1))
    day = _days().filter(listed_on__lte=span.around(until)[1]).first() or _days().last()
    if day is None:
        return None
    if not wanted:
        day = _days().filter(listed_on__gte=day - WEEKEND, upvotes__gt=0).first() or day
    if topics and not wanted:
        day = _nearest_day_of(topics, day)
    first, last = span.around(day)
    ids = _Ids(first, last, order, topics)
    page: Page = Paginator(ids, PAGE_SIZE).get_page(page_number)  # type: ignore[arg-type]
    return Listing(
        day=day,
        first=first,
        last=last,
        earlier=_days().filter(listed_on__lt=first).first(),
        later=_days().filter(listed_on__gt=last).last(),
        page=page,
        papers=papers_in_order(list(page)),
        has_signal=ids.has_signal,
    )


def front_pages(topic: Topic | None) -> list[Paper]:
    """The papers on the first page of each of the latest days, which is what a feed holds."""
    days = _days().distinct()[:FEED_DAYS]
    topics = [topic] if topic else []
    return papers_in_order([pk for day in days for pk in _Ids(day, day, Order.TRENDING, topics)[:PAGE_SIZE]])


def _days() -> QuerySet[Paper, date]:
    """The day of each paper that is shown, the latest first."""
    return shown_papers().filter(LISTED).order_by("-listed_on").values_list("listed_on", flat=True)


def _filed_under(topics: Sequence[Topic]) -> Exists:
    return Exists(Filing.objects.filter(topic__in=topics, paper=OuterRef("pk")))


def _nearest_day_of(topics: Sequence[Topic], day: date) -> date:
    """The given day if the topics have papers on it, or else the latest day that has, within a month."""
    filed = _days().filter(_filed_under(topics))
    if filed.filter(listed_on=day).exists():
        return day
    return filed.filter(listed_on__gte=day - TOPIC_LOOK_BACK).first() or day
