"""Narrow a search by date, by field and to papers with code."""

import re
import sys
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from difflib import get_close_matches
from functools import reduce

import numpy as np

from accounts.models import Topic
from accounts.validation import clean_line
from digest.interests.fields import categories_named
from digest.papers import word_index
from digest.papers.id_sets import IdSet
from digest.papers.models import NEVER_LISTED, WITH_CODE, Filing, Paper
from digest.papers.text import shorten
from digest.plumbing.long_lists import numbers_in
from digest.text.queries import Category, any_category

MAX_FILTER = 100
FIRST_DAY = date(1000, 1, 1)
_ORDERS = ("%Y {}", "{} %Y", "%Y {} %d", "%d {} %Y", "{} %d %Y")
_SPELLINGS = ("%Y", *(order.format(month) for order in _ORDERS for month in ("%m", "%b", "%B")))
_ORDINAL = re.compile(r"(?<=[0-9])(?:st|nd|rd|th)\b")


class FilterError(ValueError):
    """Its message is for the asker. `name` is that of the filter at fault."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class Field:
    """The papers that any of some topics list, or else those of some categories."""

    name: str
    topic_ids: tuple[int, ...] = ()
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Filters:
    # Both days count. A paper's day is the one on its card.
    since: date | None = None
    until: date | None = None
    field: Field | None = None
    with_code: bool = False

    def papers(self) -> IdSet | None:
        """The papers that pass, or None if no filter is set. Each filter reads one index, and no paper's row."""
        passing = []
        if self.since or self.until:
            days = self.since or FIRST_DAY, self.until or date.max
            listed = Paper.objects.filter(listed_on__range=days)
            unlisted = Paper.objects.filter(listed_on=NEVER_LISTED, published__range=days)
            passing.append(IdSet.of(np.concatenate([numbers_in(listed, "pk"), numbers_in(unlisted, "pk")])))
        if self.field and self.field.topic_ids:
            passing.append(IdSet.of(numbers_in(Filing.objects.filter(topic__in=self.field.topic_ids), "paper_id")))
        elif self.field:
            passing.append(IdSet.of(word_index.select(any_category(self.field.categories), sys.maxsize)))
        if self.with_code:
            passing.append(IdSet.of(numbers_in(Paper.objects.filter(WITH_CODE), "pk")))
        return reduce(IdSet.intersection, passing) if passing else None


NO_FILTERS = Filters()


def read_filters(since: str = "", until: str = "", field: str = "", with_code: bool = False) -> Filters:
    """The filters as they were typed, of which any may be empty. Raises FilterError."""
    since, until, field = map(clean_line, (since, until, field))
    first = _days_of(since, "since")[0] if since else None
    last = _days_of(until, "until")[1] if until else None
    if first and last and first > last:
        raise FilterError("until", f"The dates are the wrong way round: {since} comes after {until}.")
    return Filters(first, last, _field_named(field) if field else None, with_code)


def _days_of(text: str, name: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    readings = set()
    words = " ".join(re.findall(r"[^\W_]+", _ORDINAL.sub("", text)))
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            first = datetime.strptime(words, spelling).date()  # noqa: DTZ007
            month = 12 if spelling == "%Y" else first.month
            day = first.day if "%d" in spelling else monthrange(first.year, month)[1]
            readings.add((first, date(first.year, month, day)))
    if len(readings) == 1 and min(readings)[0] >= FIRST_DAY:
        return readings.pop()
    shown = f"“{shorten(text, 30)}”"
    fault = f"{shown} can be read in two ways." if len(readings) > 1 else f"We cannot read {shown} as a date."
    raise FilterError(name, f"{fault} Give a year, a month or a day, such as 2025, 2025-03 or 2025-03-14.")


def _field_named(text: str) -> Field:
    """A heading of the list of topics, one topic, or a category by its code or its name."""
    wanted = text.casefold()
    topics = list(Topic.objects.only("name", "field"))
    if under := [topic for topic in topics if topic.field.casefold() == wanted]:
        return Field(under[0].field, tuple(topic.pk for topic in under))
    if topic := next((topic for topic in topics if topic.name.casefold() == wanted), None):
        return Field(topic.name, (topic.pk,))
    if categories := categories_named(text):
        return Field(text, categories=categories)
    # Such as bioRxiv's, or one that the operator has given to a journal.
    if re.fullmatch(r"[A-Za-z][A-Za-z_.-]*", text) and word_index.select(Category(text), 1):
        return Field(text, categories=(text,))
    names = {name.casefold(): name for topic in topics for name in (topic.field, topic.name)}
    alike = get_close_matches(wanted[:MAX_FILTER], names, n=1, cutoff=0.75)
    advice = f"Did you mean “{names[alike[0]]}”?" if alike else "Give one of the site's topics, or a code like cs.CL."
    raise FilterError("field", f"This site has no field called “{shorten(text, 60)}”. {advice}")
