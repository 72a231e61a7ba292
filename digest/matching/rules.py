"""How likely a paper is to answer an interest: a logistic regression on the evidence, fitted for each model.

`python -m benchmarks.typed --write` fits one, and stores it in rules.json.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from digest.ranking.encoder import WORDS_ALONE

RULES = Path(__file__).with_name("rules.json")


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
        odds = torch.full_like(signs["words"], self.intercept)
        for name, weight in self.weights.items():
            odds.add_(signs[name], alpha=weight)
        return odds.sigmoid_()


@cache
def rule_for(model: str) -> Rule:
    """Return the model's own rule, or else the one for words alone, since cosines differ from model to model."""
    rules = json.loads(RULES.read_text(encoding="utf-8"))
    return Rule(**rules.get(model, rules[WORDS_ALONE]))
