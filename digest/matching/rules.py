"""How likely a paper is to answer an interest: a logistic regression on the evidence, fitted for each model.

`python -m benchmarks.typed --write` fits one, and stores it in rules.json.
"""

import json
from functools import cache
from pathlib import Path

from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.fitted_rule import Rule

RULES = Path(__file__).with_name("rules.json")


@cache
def rule_for(model: str) -> Rule:
    """Return the model's own rule, or else the one for words alone, since cosines differ from model to model."""
    rules = json.loads(RULES.read_text(encoding="utf-8"))
    return Rule(**rules.get(model, rules[WORDS_ALONE]))
