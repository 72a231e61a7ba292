"""Find the papers that have a word, a phrase or a category, once for all who ask."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from digest.ranking.documents import Document, fold, singular

REMEMBERED_TERMS = 2_000
# arXiv files some subjects under two names.
_ALIASES = {
    "math.mp": "math-ph",
    "stat.th": "math.st",
    "math.it": "cs.it",
    "q-fin.ec": "econ.gn",
    "cs.sy": "eess.sy",
    "cs.na": "math.na",
}


class CategoryIndex:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.by_category: dict[str, set[int]] = defaultdict(set)
        for row, document in enumerate(documents):
            for category in map(_category, document.categories):
                self.by_category[category].add(row)
                self.by_category[category.partition(".")[0]].add(row)

    def in_category(self, name: str) -> set[int]:
        """Such as `cs.CV` or `astro-ph`, cross-lists included."""
        return self.by_category.get(_category(name), set())


class MentionIndex(CategoryIndex):
    def __init__(self, documents: Sequence[Document]) -> None:
        super().__init__(documents)
        self.texts = [_spaced_words(document.text) for document in documents]
        self.rows = lru_cache(REMEMBERED_TERMS)(self._rows)

    def _rows(self, term: str) -> list[int]:
        return sorted(self.with_words(term) | self.in_category(term))

    def with_words(self, phrase: str) -> set[int]:
        """Words match whole, in any case or number."""
        words = _spaced_words(phrase)
        return {row for row, text in enumerate(self.texts) if words in text} if words.strip() else set()


def _category(name: str) -> str:
    name = name.strip().lower()
    return _ALIASES.get(name, name)


def _spaced_words(text: str) -> str:
    words = re.findall(r"[^\W_]+[+#]*", fold(text))
    return f" {' '.join(map(_stem, words))} "


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    # So that "approaches" and "viruses", which lose only their s, meet "approach" and "virus".
    return re.sub("(s|x|ch|sh)e$", r"\1", singular(word))
