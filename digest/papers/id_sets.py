"""A set of papers' ids that both indexes can test quickly, however large it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class IdSet:
    # A byte for each id from `first` on. Both ends are false, and stand for all ids beyond them.
    marks: NDArray[np.bool_]
    first: int

    @classmethod
    def of(cls, ids: Sequence[int] | NDArray[np.int64]) -> "IdSet":
        numbers = np.asarray(ids, np.int64)
        lowest, highest = (int(numbers.min()), int(numbers.max())) if len(numbers) else (1, 0)
        marks = np.zeros(highest - lowest + 3, bool)
        marks[numbers - lowest + 1] = True
        return cls(marks, lowest - 1)

    @property
    def last(self) -> int:
        return self.first + len(self.marks) - 1

    def has(self, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        return self.marks.take(ids - self.first, mode="clip")

    def __contains__(self, pk: int) -> bool:
        return self.first < pk < self.last and bool(self.marks[pk - self.first])

    def intersection(self, other: "IdSet") -> "IdSet":
        ids = np.flatnonzero(self.marks) + self.first
        return IdSet.of(ids[other.has(ids)])
