"""Showing a reader how their typed interests are read."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.conf import settings

from digest.interests.describing import describe, remarks_on
from digest.interests.reading import Reading
from digest.papers.catalogue import week_progress
from digest.ranking.encoder import WORDS_ALONE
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
    return ShownReading(parts, remarks_on(reading, settings.DIGEST_MULTILINGUAL_MODEL != WORDS_ALONE))


def shown_readings(reports: Iterable[InterestReport]) -> list[ShownReading]:
    """How each typed interest is read, ready to show, from reports on the last seven days."""
    return [shown_reading(report.reading, report.count) for report in reports if report.reading]


def progress_note() -> str:
    return f"{week_progress()}, and go by words alone until that is done."
