"""The candidates' stems and pairs of stems, arranged so that one of them is looked up in all papers at once."""

from array import array
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import NDArray

from digest.interests.fields import discipline_of
from digest.interests.words import ABSTRACT_READ, stems_of
from digest.ranking.documents import Corpus
from digest.ranking.mentions import CategoryIndex

Floats = NDArray[np.float32]
# Two stems' numbers make one number for the pair.
_PAIR = 2**31
# Papers are indexed so many at a time, since a month of them at once takes 400 MB on the way.
BATCH = 2_000


class _Counted(NamedTuple):
    """A row for each text, and a column for each stem and pair that these texts have."""

    keys: NDArray[np.int64]
    counts: scipy.sparse.csr_matrix


class PaperIndex:
    def __init__(self, corpus: Corpus, mean_vector: Floats | None = None) -> None:
        self.documents = corpus.documents
        self.vectors = corpus.vectors.astype(np.float32)
        self._categories = CategoryIndex(corpus.documents)
        self._mean_vector = self.vectors.sum(0) / (len(corpus) + 10) if mean_vector is None else mean_vector
        # Hugging Face and journals give no categories.
        self.is_uncategorised = np.array(
            [not any(map(discipline_of, one.categories)) for one in corpus.documents], bool
        )
        self._numbers: dict[str, int] = {}
        batches = [corpus.documents[start : start + BATCH] for start in range(0, len(corpus) or 1, BATCH)]
        titles = [self._count([one.title for one in batch]) for batch in batches]
        abstracts = [self._count([one.abstract[:ABSTRACT_READ] for one in batch]) for batch in batches]
        keys = np.sort(np.concatenate([batch.keys for batch in titles + abstracts]))
        self._keys = keys[np.diff(keys, prepend=0) > 0]
        self._titles = self._joined(titles)
        self._abstracts = self._joined(abstracts)

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def wording(self) -> scipy.sparse.csr_matrix:
        return _tf_idf(2 * self._titles + self._abstracts)

    def counts(self, stems: Sequence[str]) -> Floats:
        """How often each paper has these stems in a row: in its title, and in its abstract.

        For three stems or more, it is how often it has the rarest of their pairs.
        """
        numbers = [self._numbers.get(stem, 0) for stem in stems]
        keys = [first * _PAIR + second for first, second in pairwise(numbers)] or numbers
        counts = np.zeros((len(keys), 2, len(self)), np.float32)
        for key, own in zip(keys, counts, strict=True):
            place = np.searchsorted(self._keys, key)
            if all(numbers) and place < len(self._keys) and self._keys[place] == key:
                for columns, row in zip((self._titles, self._abstracts), own, strict=True):
                    papers = slice(*columns.indptr[place : place + 2])
                    row[columns.indices[papers]] = columns.data[papers]
        least: Floats = counts.min(0)
        return least

    def in_categories(self, categories: Sequence[str]) -> NDArray[np.bool_]:
        is_in = np.zeros(len(self), bool)
        is_in[list(set().union(*map(self._categories.in_category, categories)))] = True
        return is_in

    def centred_vectors(self, papers: NDArray[np.int64]) -> Floats:
        centred = self.vectors[papers] - self._mean_vector
        unit: Floats = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-9)
        return unit

    def _count(self, texts: Sequence[str]) -> _Counted:
        numbers = array("q")
        lengths = []
        for text in texts:
            stems = stems_of(text)
            numbers.extend([self._numbers.setdefault(stem, len(self._numbers) + 1) for stem in stems])
            lengths.append(len(stems))
        single = np.asarray(numbers)
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
        is_pair = rows[:-1] == rows[1:]
        keys = np.concatenate([single, (single[:-1] * _PAIR + single[1:])[is_pair]])
        distinct, columns = np.unique(keys, return_inverse=True)
        cells = np.concatenate([rows, rows[1:][is_pair]]), columns
        counts = scipy.sparse.csr_matrix((np.ones(len(keys), np.int16), cells), (len(texts), len(distinct)))
        return _Counted(distinct, counts)

    def _joined(self, batches: Sequence[_Counted]) -> scipy.sparse.csc_matrix:
        """With a column for each of all the keys."""
        parts = []
        for keys, counts in batches:
            columns = np.searchsorted(self._keys, keys).astype(np.int32)[counts.indices]
            shape = counts.shape[0], len(self._keys)
            parts.append(scipy.sparse.csr_matrix((counts.data, columns, counts.indptr), shape))
        return scipy.sparse.vstack(parts).tocsc()


def _tf_idf(counts: scipy.sparse.csc_matrix) -> scipy.sparse.csr_matrix:
    """Rows of length 1, or 0. What only one paper has makes it like no other, and is left out."""
    shared = counts[:, np.diff(counts.indptr) > 1].astype(np.float32)
    papers = np.diff(shared.indptr)
    shared.data = (1 + np.log(shared.data)) * np.repeat(1 + np.log(counts.shape[0] / papers, dtype=np.float32), papers)
    rows = shared.tocsr()
    rows.data /= np.repeat(scipy.sparse.linalg.norm(rows, axis=1), np.diff(rows.indptr))
    return rows
