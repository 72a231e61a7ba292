"""The catalogue a day, a week or a month at a time."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from django.core.paginator import Page, Paginator
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Topic
from digest.papers.catalogue import papers_in_order
from digest.papers.models import Filing, Paper

PAGE_SIZE = 30
FEED_DAYS = 3


class Span(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"

    def around(self, day: date) -> tuple[date, date]:
        """The first and last day of the span that holds this one. Weeks start on Monday."""
        if self is Span.MONTH:
            return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
        if self is Span.WEEK:
            monday = day - timedelta(days=day.weekday())
            return monday, monday + timedelta(days=6)
        return day, day


class Order(StrEnum):
    TRENDING = "trending"
    NEWEST = "newest"


# One index holds all of these, so a month is sorted without reading its papers.
_SORT_KEYS = {Order.TRENDING: ("-upvotes", "-listed_on", "-published", "-pk"), Order.NEWEST: ("-published", "-pk")}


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


def list_papers(wanted: date | None, span: Span, order: Order, topic: Topic | None, page_number: str) -> Listing | None:
    """The span around the latest day with papers, up to the one wanted; None in an empty catalogue."""
    # No paper is listed that late, and the week around a later day would run off the calendar.
    wanted = min(wanted or date.max, date(9999, 1, 1))
    day = _latest_day(span.around(wanted)[1]) or _days().order_by("listed_on").first()
    if day is None:
        return None
    first, last = span.around(day)
    page = Paginator(_ids(first, last, order, topic), PAGE_SIZE).get_page(page_number)
    return Listing(
        day=day,
        first=first,
        last=last,
        earlier=_days().filter(listed_on__lt=first).order_by("-listed_on").first(),
        later=_days().filter(listed_on__gt=last).order_by("listed_on").first(),
        page=page,
        papers=papers_in_order(list(page)),
    )


def front_pages(topic: Topic | None) -> list[Paper]:
    """The first page of each of the latest days, which is what a feed holds."""
    days = _days().order_by("-listed_on").distinct()[:FEED_DAYS]
    return papers_in_order([pk for day in days for pk in _ids(day, day, Order.TRENDING, topic)[:PAGE_SIZE]])


def _days() -> QuerySet[Paper, date]:
    return Paper.objects.values_list("listed_on", flat=True)


def _latest_day(until: date) -> date | None:
    return _days().filter(listed_on__lte=until).order_by("-listed_on").first()


def _ids(first: date, last: date, order: Order, topic: Topic | None) -> QuerySet[Paper, int]:
    papers = Paper.objects.filter(listed_on__range=(first, last))
    if topic:
        papers = papers.filter(Exists(Filing.objects.filter(topic=topic, paper=OuterRef("pk"))))
    return papers.order_by(*_SORT_KEYS[order]).values_list("pk", flat=True)
