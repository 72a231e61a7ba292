"""Tens of thousands of imported likes take half a second to read, so the last few such libraries are kept."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
from django.db.models import Count, Max, Sum
from numpy.typing import NDArray

from digest.feedback.models import Vote
from digest.ranking.documents import shuffled_position, title_key

LARGE_LIBRARY = 2_000
LIBRARIES_KEPT = 4


@dataclass(frozen=True)
class Library:
    paper_ids: frozenset[int]
    title_keys: frozenset[str]
    # A row for each vote, in the order of their ids.
    vote_ids: NDArray[np.int64]
    timestamps: NDArray[np.float64]
    signs: NDArray[np.int64]
    positions: NDArray[np.int64]

    def first_votes(self, count: int, now: datetime, half_life: timedelta) -> list[tuple[int, float, int]]:
        """The id, the weight and the shuffled position of the votes that would count first."""
        ages = np.maximum(now.timestamp() - self.timestamps, 0)
        weights = self.signs * 0.5 ** (ages / half_life.total_seconds())
        rows = np.lexsort((self.positions, -weights.round(2)))[:count]
        return [(int(self.vote_ids[row]), float(weights[row]), int(self.positions[row])) for row in rows]


def large_libraries(reader_ids: Iterable[int]) -> dict[int, Library]:
    """The imported votes of each of these readers who has very many."""
    imported = Vote.objects.filter(subscriber__in=reader_ids, is_imported=True).values_list("subscriber")
    # Any change to a reader's imported votes changes one of these.
    states = imported.annotate(Sum("pk"), Sum("paper"), Max("created_at"), count=Count("pk"))
    return {state[0]: _library(*state) for state in states.filter(count__gt=LARGE_LIBRARY)}


@lru_cache(maxsize=LIBRARIES_KEPT)
def _library(reader_id: int, *_state: object) -> Library:
    imported = Vote.objects.filter(subscriber=reader_id, is_imported=True).order_by("pk")
    votes = imported.values_list("pk", "paper", "title", "liked", "created_at", named=True)
    return Library(
        paper_ids=frozenset(vote.paper for vote in votes if vote.paper),
        title_keys=frozenset(title_key(vote.title) for vote in votes),
        vote_ids=np.array([vote.pk for vote in votes]),
        timestamps=np.array([vote.created_at.timestamp() for vote in votes]),
        signs=np.array([1 if vote.liked else -1 for vote in votes]),
        positions=np.array([shuffled_position(vote.title) for vote in votes]),
    )
