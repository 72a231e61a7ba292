"""One day of the catalogue, and what a visitor should know about its state."""

from dataclasses import dataclass
from datetime import date

from django.core.paginator import Page, Paginator

from digest.papers.catalogue import failing_sources, is_fetching
from digest.papers.models import Paper

PAGE_SIZE = 30


@dataclass(frozen=True)
class Listing:
    day: date | None
    earlier: date | None
    later: date | None
    page: Page


def list_day(wanted: date | None, page_number: str | None) -> Listing:
    """The latest day with papers, up to the one wanted."""
    days = Paper.objects.values_list("listed_on", flat=True)
    newest_first, oldest_first = days.order_by("-listed_on"), days.order_by("listed_on")
    day = newest_first.filter(listed_on__lte=wanted or date.max).first() or oldest_first.first()
    if day is None:
        return Listing(None, None, None, Paginator([], PAGE_SIZE).get_page(1))
    papers = Paper.objects.filter(listed_on=day).defer("vector").order_by("-upvotes", "-pk")
    return Listing(
        day=day,
        earlier=newest_first.filter(listed_on__lt=day).first(),
        later=oldest_first.filter(listed_on__gt=day).first(),
        page=Paginator(papers, PAGE_SIZE).get_page(page_number),
    )


def catalogue_notices(listing: Listing) -> list[str]:
    if failing := failing_sources():
        return [f"{' and '.join(failing)} cannot be reached just now, so papers may be missing. We keep trying."]
    if listing.day is None:
        return ["Papers are on their way. You can subscribe now: your first digest follows when they are ready."]
    return ["More papers are on their way."] if is_fetching() else []
