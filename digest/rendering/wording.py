"""Numbers, dates, lists and authors in words, the same in pages, mail and the terminal."""

import textwrap
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any

from django.utils import timezone
from django.utils.timesince import timesince

from digest.interests.fields import field_name

NAMED_AUTHORS = 3
NAME_LENGTH = 60
FIELD_LENGTH = 80


def byline(authors: Sequence[str]) -> str:
    """The authors on one line. A long list is cut, but keeps its last author, who in many fields leads the group."""
    # Libraries write names as "Family, Given".
    comma = "; " if any("," in name for name in authors[: NAMED_AUTHORS + 1]) else ", "
    if len(authors) <= NAMED_AUTHORS + 1:
        return comma.join(authors)
    others = f"{len(authors) - NAMED_AUTHORS:,} others"
    # A library's list that was cut short ends in this word.
    if authors[-1] == "others":
        return f"{comma.join(authors[:NAMED_AUTHORS])} and {others}"
    return f"{comma.join([*authors[: NAMED_AUTHORS - 1], others])} and {authors[-1]}"


def credits_of(paper: Any) -> str:
    """Who a paper is by, with whichever parts are known."""
    parts = [byline(paper.authors), paper.organisation, venue_of(paper)]
    if paper.is_sample:
        parts.append("Fictional sample")
    return " · ".join(filter(None, parts))


def notes_of(paper: Any) -> str:
    """What a short card has room for: the first author, the journal, and what the paper is trending by."""
    author = "".join(paper.authors[:1])[:NAME_LENGTH] + (" et al." if paper.authors[1:] else "")
    upvotes = counted(paper.upvotes, "upvote") if paper.featured_on else ""
    # An unlisted paper may be years old.
    day = "" if paper.is_listed else day_of(paper)
    parts = [author, venue_of(paper), day, upvotes, *signals_of(paper), "Fictional sample" if paper.is_sample else ""]
    return " · ".join(filter(None, parts))


def field_of(paper: Any) -> str:
    """The name of the paper's first category, if that has one."""
    return field_name(paper.categories[0])[:FIELD_LENGTH] if paper.categories else ""


def day_of(paper: Any) -> str:
    """When the paper was news here, or when it was published if it never was."""
    return f"{'Listed' if paper.is_listed else 'Published'} {short_date(paper.shown_day)}"


def signals_of(paper: Any) -> list[str]:
    """What the paper is trending by, in words, other than Hugging Face's upvotes."""
    readers = f"Liked or saved by {paper.admirers:,} readers here" if paper.admirers else ""
    return list(filter(None, [readers, counted(paper.citations, "citation") if paper.citations else ""]))


def venue_of(paper: Any) -> str:
    venue = textwrap.shorten(paper.venue, 80, placeholder="…")
    return f"Accepted by {venue}" if paper.standing == paper.Standing.ACCEPTED else venue


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@lru_cache(maxsize=64)  # Every digest of a day has it twice.
def long_date(day: date) -> str:
    return f"{day:%A}, {day.day} {day:%B %Y}"


def weekday_date(day: date) -> str:
    """A day ahead with its weekday. It has its year only if that is not this one."""
    return f"{day:%A}, {day.day} {day:%B}" + ("" if day.year == timezone.now().year else f" {day.year}")


def short_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def clock_time(moment: datetime) -> str:
    """For a moment in UTC. It has its day, unless that is today."""
    return f"{moment:%H:%M} UTC" + (
        "" if moment.date() == timezone.now().date() else f" on {short_date(moment.date())}"
    )


def ago(moment: datetime) -> str:
    return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{span(moment, timezone.now())} ago"


def span(start: datetime, end: datetime) -> str:
    return timesince(start, end, depth=1).replace("\xa0", " ")


def by_initials(printed_name: str) -> str:
    return f"Matched by initials only: the paper has “{printed_name}”"
