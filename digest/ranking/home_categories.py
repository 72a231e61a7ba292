"""Some interests are whole categories, and authors know their paper's field better than its words show."""

from collections.abc import Mapping
from enum import IntEnum

import torch
from torch import Tensor

# What is left of the score of a paper that its authors filed elsewhere.
ELSEWHERE_SCORE = 0.5


class Filed(IntEnum):
    UNKNOWN = 0
    HOME = 1
    ELSEWHERE = 2


class HomeCategories:
    """`filed` holds, for some rows of the examples, where each candidate is filed."""

    def __init__(self, filed: Mapping[int, Tensor], example_count: int, candidate_count: int, device: str) -> None:
        self._filed = torch.stack([torch.zeros(candidate_count, dtype=torch.int8, device=device), *filed.values()])
        self._factors = torch.where(self._filed == Filed.ELSEWHERE, ELSEWHERE_SCORE, 1.0)
        # The last is for row -1, which stands for any interest without a home.
        self._places = torch.zeros(example_count + 1, dtype=torch.int64, device=device)
        self._places[list(filed)] = torch.arange(1, len(self._filed), device=device)

    def filed(self, rows: Tensor, papers: Tensor) -> Tensor:
        """For rows of the examples and rows × candidates."""
        return self._filed[self._places[rows, None], papers]

    def favour(self, rows: Tensor, scores: Tensor) -> Tensor:
        """For rows of the examples, and their scores of all candidates."""
        return scores if len(self._filed) == 1 else scores.mul_(self._factors[self._places[rows]])
