"""Find the papers that a muted word, phrase or category rules out, once for all who muted it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from digest.ranking.documents import Document, fold
from digest.ranking.terms import singular

# arXiv files some subjects under two names.
_ALIASES = {
    "math.mp": "math-ph",
    "stat.th": "math.st",
    "math.it": "cs.it",
    "q-fin.ec": "econ.gn",
    "cs.sy": "eess.sy",
    "cs.na": "math.na",
}


class MuteIndex:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.texts = [_spaced_words(document.text) for document in documents]
        self.by_category: dict[str, set[int]] = defaultdict(set)
        for row, document in enumerate(documents):
            for category in map(_category, document.categories):
                self.by_category[category].add(row)
                self.by_category[category.partition(".")[0]].add(row)
        self.found: dict[str, list[int]] = {}

    def rows(self, mute: str) -> list[int]:
        """`cs.CV` and `astro-ph` name categories, cross-lists included. Words match whole, in any case or number."""
        if mute not in self.found:
            words = _spaced_words(mute)
            in_text = {row for row, text in enumerate(self.texts) if words in text} if words.strip() else set()
            self.found[mute] = sorted(in_text | self.by_category.get(_category(mute), set()))
        return self.found[mute]


def _category(name: str) -> str:
    name = name.strip().lower()
    return _ALIASES.get(name, name)


def _spaced_words(text: str) -> str:
    words = re.findall(r"[^\W_]+[+#]*", fold(text))
    return f" {' '.join(re.sub('(s|x|ch|sh)e$', _without_e, singular(word)) for word in words)} "


def _without_e(ending: re.Match[str]) -> str:
    # So that "approaches" and "viruses", which lose only their s, meet "approach" and "virus".
    return ending[1]
