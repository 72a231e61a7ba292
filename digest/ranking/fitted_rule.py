"""A logistic regression that says how likely a paper is to be wanted, from a few signs."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Rule:
    weights: dict[str, float]
    intercept: float
    # A paper with at least this probability is a match.
    threshold: float

    @property
    def uses_meaning(self) -> bool:
        return "meaning" in self.weights

    def probabilities(self, signs: Mapping[str, Tensor]) -> Tensor:
        odds = torch.full_like(next(iter(signs.values())), self.intercept)
        for name, weight in self.weights.items():
            odds.add_(signs[name], alpha=weight)
        return odds.sigmoid_()
