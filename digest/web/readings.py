"""Showing a reader how their typed interests are read."""

from collections.abc import Iterable
from dataclasses import dataclass

from digest.following.matches import remarks_about
from digest.interests.describing import describe
from digest.interests.reading import Reading, Term
from digest.papers.catalogue import week_progress
from digest.recommend import InterestReport
from digest.rendering.wording import counted


@dataclass(frozen=True)
class ShownReading:
    parts: list[str]
    remarks: list[str]


def shown_reading(reading: Reading, count: int | None = None) -> ShownReading:
    parts = describe(reading)
    if count is not None and not reading.is_exclusion:
        parts.append(f"{counted(count, 'paper') if count else 'no papers'} last week")
    return ShownReading(parts, remarks_about(reading))


def reading_unless_as_typed(reading: Reading | None, typed: str) -> list[ShownReading]:
    shown = shown_reading(reading) if reading else None
    return [shown] if shown and shown != shown_reading(Reading(Term(typed))) else []


def shown_readings(reports: Iterable[InterestReport]) -> list[ShownReading]:
    """How each typed interest is read, ready to show, from reports on the last seven days."""
    return [shown_reading(report.reading, report.count) for report in reports if report.reading]


def progress_note() -> str:
    return f"{week_progress()}, and go by words alone until that is done."
