"""How much a paper is trending, judged against papers of like age and field."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import log1p

import numpy as np
from scipy.stats import rankdata

COMMENT_WEIGHT = 2
# Stars come by the thousand, and often belong to a repository that is older than the paper.
STAR_ROOT_WEIGHT = 0.3
GROWTH_SPAN = timedelta(days=3)
# A field's own average counts half at this many papers; a field of one paper is judged against all.
FIELD_PRIOR = 20
# A paper has taken off when it gained this much attention, and this share of what it had, within the span.
TAKE_OFF_GAIN = 15
TAKE_OFF_SHARE = 0.5


@dataclass(frozen=True)
class Counts:
    day: date
    upvotes: int
    comments: int = 0
    stars: int = 0

    @property
    def attention(self) -> float:
        return self.upvotes + COMMENT_WEIGHT * self.comments + STAR_ROOT_WEIGHT * float(self.stars**0.5)


@dataclass(frozen=True)
class History:
    featured_on: date
    field: str
    # Oldest first, and at least one.
    counts: Sequence[Counts]

    def age(self, counts: Counts) -> float:
        return log1p(max(0, (counts.day - self.featured_on).days))

    def earlier(self, today: date) -> Counts:
        """Return the counts as they stood at the start of the span, or the first that we have."""
        return next((one for one in reversed(self.counts) if one.day <= today - GROWTH_SPAN), self.counts[0])

    def has_taken_off(self, today: date) -> bool:
        before = self.earlier(today).attention
        return self.counts[-1].attention - before >= max(TAKE_OFF_GAIN, TAKE_OFF_SHARE * before)


def trend_scores(histories: Sequence[History], today: date) -> list[float]:
    """Return each paper's rank in (0, 1], by how far its attention and the growth of it are above the usual."""
    if not histories:
        return []
    slope = _usual_growth(histories)

    def excess(history: History, counts: Counts) -> float:
        return log1p(counts.attention) - slope * history.age(counts)

    levels = np.array([excess(history, history.counts[-1]) for history in histories])
    growth = levels - [excess(history, history.earlier(today)) for history in histories]
    by_field = defaultdict(list)
    for history, level in zip(histories, levels - levels.mean(), strict=True):
        by_field[history.field].append(level)
    usual = {field: sum(own) / (len(own) + FIELD_PRIOR) for field, own in by_field.items()}
    scores = levels - [usual[history.field] for history in histories] + growth.clip(min=0) / 2
    return [float(rank) / len(scores) for rank in rankdata(scores)]


def _usual_growth(histories: Sequence[History]) -> float:
    """Return the slope of log attention over log age, across all that we have seen of these papers."""
    ages, attention = np.array([(h.age(one), log1p(one.attention)) for h in histories for one in h.counts]).T
    return max(0.0, float(np.cov(ages, attention, bias=True)[0, 1] / ages.var())) if ages.var() > 1e-9 else 0
