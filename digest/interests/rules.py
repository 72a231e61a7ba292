"""How likely a paper is to answer an interest: a logistic regression on the evidence, fitted for each model.

`python -m benchmarks.typed --write` fits one, and stores it in rules.json.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from digest.interests.paper_index import Floats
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

    def probabilities(self, signs: Mapping[str, Floats]) -> Floats:
        odds = self.intercept + sum(weight * signs[name] for name, weight in self.weights.items())
        probabilities: Floats = 1 / (1 + np.exp(-odds))
        return probabilities


@cache
def rule_for(model: str) -> Rule:
    """Cosines differ from model to model, so a model without a rule of its own gets the one for words alone."""
    rules = json.loads(RULES.read_text(encoding="utf-8"))
    return Rule(**rules.get(model, rules[WORDS_ALONE]))
