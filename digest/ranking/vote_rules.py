"""How likely a reader is to want a paper, by their votes: two logistic regressions, fitted for each model.

`python -m benchmarks.votes --write` fits them, and stores them in vote_rules.json.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from digest.ranking.encoder import DEFAULT_MODEL, WORDS_ALONE
from digest.ranking.fitted_rule import Rule

VOTE_RULES = Path(__file__).with_name("vote_rules.json")


@dataclass(frozen=True)
class VoteRules:
    # For an interest that is made of likes alone.
    likes: Rule
    # For a subject that likes have joined.
    subject: Rule


@cache
def vote_rules_for(model: str) -> VoteRules:
    """Return the model's own rules, or else the default model's, since wording is most of every model's closeness."""
    stored = json.loads(VOTE_RULES.read_text(encoding="utf-8"))
    return VoteRules(**{name: Rule(**rule) for name, rule in stored.get(model, stored[DEFAULT_MODEL]).items()})


def default_vote_rules(has_meaning: bool) -> VoteRules:
    return vote_rules_for(DEFAULT_MODEL if has_meaning else WORDS_ALONE)
