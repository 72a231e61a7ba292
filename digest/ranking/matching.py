"""Whether a paper really matches an interest, or is only the nearest thing in a week that has nothing."""

from collections.abc import Mapping

import torch
from torch import Tensor

# Added to the score of a match, which may share no word with its interest, as a paper need not name its field.
MATCH_BONUS = 0.001
# What a reader likes may lie at the edge of their subject, so there a near match's score counts at least this much.
NEAR_MATCH_WEIGHT = 0.5


class InterestMatches:
    """A table of how likely each candidate is to answer each example that is a topic or a typed interest.

    `digest.matching` works that out, once for each interest. It is 0 for a candidate that is no match.
    An interest that likes may join also has a row in `near`, which is above 0 for the near matches too.
    """

    def __init__(
        self,
        by_row: Mapping[int, Tensor],
        example_count: int,
        candidate_count: int,
        device: str,
        near: Mapping[int, Tensor] | None = None,
    ) -> None:
        self._example_count = example_count
        by_row = {**by_row, **{example_count + row: own for row, own in (near or {}).items()}}
        self._table = torch.zeros(len(by_row) + 1, candidate_count, dtype=torch.float16, device=device)
        for place, probabilities in enumerate(by_row.values(), 1):
            self._table[place] = probabilities
        # The last is for row -1, which stands for an interest that is made of likes.
        self._places = torch.zeros(2 * example_count + 1, dtype=torch.int64, device=device)
        self._places[list(by_row)] = torch.arange(1, len(self._table), device=device)

    def covers(self, rows: Tensor) -> Tensor:
        return self._places[rows] > 0

    def near_rows(self, rows: Tensor) -> Tensor:
        """Return the rows under which the other methods know these interests with their near matches."""
        return torch.where(rows < 0, rows, rows + self._example_count)

    def of_all(self, rows: Tensor) -> Tensor:
        return self._table[self._places[rows]]

    def of(self, rows: Tensor, papers: Tensor) -> Tensor:
        """Return the probabilities for these rows of the examples, and for rows × papers."""
        return self._table[self._places[rows][..., None], papers].float()

    def weights(self, rows: Tensor, probabilities: Tensor) -> Tensor:
        """Return what scores are multiplied by, for rows × papers of probabilities."""
        is_near = (rows >= self._example_count)[:, None] & (probabilities > 0)
        return torch.where(is_near, probabilities.clamp(min=NEAR_MATCH_WEIGHT), probabilities)
