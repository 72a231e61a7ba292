"""Something that is wrong, in words that name its remedy."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.timesince import timesince

AT_ONCE, HOURS = timedelta(0), timedelta(hours=6)


@dataclass(frozen=True)
class Problem:
    key: str
    text: str
    # The operator is mailed once it has lasted this long; None for never.
    patience: timedelta | None = timedelta(minutes=30)
    # Otherwise it is likely to pass by itself.
    needs_a_hand: bool = True


def ago(moment: datetime) -> str:
    return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{span(moment, timezone.now())} ago"


def span(start: datetime, end: datetime) -> str:
    return timesince(start, end, depth=1).replace("\xa0", " ")
