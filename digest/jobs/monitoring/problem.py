"""Something that is wrong, in words that name its remedy."""

from dataclasses import dataclass
from datetime import timedelta

AT_ONCE = timedelta(0)
HOURS = timedelta(hours=6)


@dataclass(frozen=True)
class Problem:
    key: str
    text: str
    # The operator is mailed once it has lasted this long; None for never.
    patience: timedelta | None = timedelta(minutes=30)
    # Otherwise it is likely to pass by itself.
    needs_a_hand: bool = True
