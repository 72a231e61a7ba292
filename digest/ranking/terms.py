"""Documents as counts of hashed words, word pairs and categories."""

import re
from collections.abc import Sequence
from itertools import pairwise

import scipy.sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from digest.ranking.documents import ABSTRACT_READ, Document
from digest.ranking.parameters import Method
from digest.text.words import words_of

# Words hash to below this number and pairs to above it; collisions are too rare to matter.
FIRST_PAIR = 2**30 - 1

_STOP_WORDS = frozenset(words_of(" ".join(ENGLISH_STOP_WORDS)))
# A number that stands alone. One that follows a hyphen or a capital is part of a name, as in COVID-19 or NGC 1068.
_FIGURE = re.compile(r"\d(?<!\w\d)(?<![^\W\d]-\d)(?<![A-Z] \d)\d*\b")


def count_terms(documents: Sequence[Document], method: Method) -> scipy.sparse.csr_matrix:
    hasher = FeatureHasher(FIRST_PAIR, input_type="string", alternate_sign=False, dtype="float32")
    words = []
    pairs = []
    for document in documents:
        title = _words(document.title)
        text = document.abstract[:ABSTRACT_READ]
        # Doses, counts and percentages are rare enough to weigh much, yet two papers share them only by chance.
        abstract = _words(text if method.reads_figures else _FIGURE.sub(" ", text))
        categories = [f"#{name}" for name in document.categories]
        words.append(title * method.title_repeats + abstract + categories * method.category_repeats)
        pairs.append(_pairs(title) * method.title_repeats + _pairs(abstract) if method.word_pairs else [])
    return scipy.sparse.hstack([hasher.transform(map(iter, words)), hasher.transform(map(iter, pairs))], format="csr")


def _words(text: str) -> list[str]:
    return [word for word in words_of(text) if len(word) > 1 and word not in _STOP_WORDS]


def _pairs(words: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(words)]
