"""How many papers put two words together. That tells a phrase from a list, and "no hair" from "no surveys"."""

import base64
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from digest.ranking.documents import ABSTRACT_READ, Document
from digest.text.words import FUNCTION_WORDS, words_of

# Words that may begin an exclusion, and may as well be part of a subject.
NEGATIONS = frozenset("no not without skip avoid ignore".split())
# Two words are a set phrase if so many papers have them in a row.
SET_PHRASE = 3
# Folding takes the last letter off some, such as "this".
_FUNCTION_WORDS = frozenset(words_of(" ".join(FUNCTION_WORDS)))
_CLAUSE_BREAK = re.compile(r"[,;:.!?()]")
_IN_A_TITLE = "title:"


@dataclass(eq=False)
class PhraseCounts:
    """A catalogue has some hundred thousand phrases, so they are kept as sorted hashes with their counts, in Base64."""

    packed: str = ""

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "PhraseCounts":
        common, kept_if_single = array("I"), array("I")
        for document in documents:
            title = _clauses_of(document.title)
            clauses = title + _clauses_of(document.abstract[:ABSTRACT_READ])
            common.extend({_hash(phrase) for words in clauses for phrase in _neighbours_in(words)})
            kept_if_single.extend({_hash(phrase) for words in clauses for phrase in _negated_in(words)})
            kept_if_single.extend({_hash(_IN_A_TITLE + phrase) for words in title for phrase in _neighbours_in(words)})
        hashes, counts = np.unique(np.concatenate([common, kept_if_single]), return_counts=True)
        is_kept = (counts > 1) | np.isin(hashes, kept_if_single)
        return cls(base64.b64encode(np.stack([hashes, counts])[:, is_kept].astype("<u4").tobytes()).decode())

    def in_a_row(self, first: str, second: str) -> int:
        """Count the papers in which one folded word follows the other. A single paper counts as none."""
        return self._count(f"{first} {second}")

    def in_titles(self, first: str, second: str) -> int:
        return self._count(f"{_IN_A_TITLE}{first} {second}")

    def coupled(self, first: str, second: str) -> int:
        """Count the papers that join the two words by "and" or "or", in either order."""
        return self._count(_coupling(first, second))

    def endings(self, word: str) -> int:
        """Count the papers in which the word ends a phrase, as an adjective seldom does."""
        return self._count(f"{word} .")

    def negated(self, negation: str, words: Sequence[str]) -> int:
        """Count the papers in which the negation comes before these one or two words, function words aside."""
        return self._count(f"{negation}: {' '.join(words)}")

    def _count(self, phrase: str) -> int:
        hashes, counts = self._table
        wanted = np.uint32(_hash(phrase))
        place = hashes.searchsorted(wanted)
        return int(counts[place]) if place < len(hashes) and hashes[place] == wanted else 0

    @cached_property
    def _table(self) -> NDArray[np.uint32]:
        return np.frombuffer(base64.b64decode(self.packed), "<u4").reshape(2, -1)


def content_words(text: str) -> list[str]:
    """Return the text's folded words, other than function words."""
    return [word for word in words_of(text) if word not in _FUNCTION_WORDS]


def _clauses_of(text: str) -> list[list[str]]:
    return list(map(words_of, _CLAUSE_BREAK.split(text)))


def _neighbours_in(words: list[str]) -> Iterator[str]:
    for word, second, third in zip(words, [*words[1:], "of"], [*words[2:], "of", "of"], strict=False):
        if word in _FUNCTION_WORDS:
            continue
        if second in ("and", "or"):
            yield _coupling(word, third)
        else:
            yield f"{word} ." if second in _FUNCTION_WORDS else f"{word} {second}"


def _negated_in(words: list[str]) -> Iterator[str]:
    for place, word in enumerate(words):
        if word in NEGATIONS:
            after = [other for other in words[place + 1 : place + 5] if other not in _FUNCTION_WORDS]
            yield from (f"{word}: {' '.join(after[:length])}" for length in (1, 2))


def _coupling(first: str, second: str) -> str:
    return " & ".join(sorted((first, second)))


def _hash(phrase: str) -> int:
    return crc32(phrase.encode(errors="replace"))
