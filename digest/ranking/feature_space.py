"""What is learned from the catalogue once, for all readers: term weights, and what ordinary papers are like."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from digest.ranking.documents import Corpus, Document
from digest.ranking.parameters import Method
from digest.ranking.terms import FIRST_PAIR, count_terms

MAX_SAMPLE = 20_000
BACKGROUND_SAMPLE = 3_000
# A document keeps its heaviest terms, so that all documents are rows of one tensor.
TERMS_KEPT = 192
# Any word may be someone's interest, but pairs rarer than this are accidents of phrasing.
RAREST_PAIR = 1 / 4_000
# Tokenising this many documents at a time bounds its memory.
BATCH = 500

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Space:
    # Sorted term hashes. A term's column is its place here.
    terms: NDArray[np.int64]
    # One longer than `terms`: the last is the weight of a word never seen.
    idf: Floats
    mean_vector: Floats
    # Projects [terms, embedding] onto what ordinary papers have in common.
    background: NDArray[np.float16]

    @property
    def has_meaning(self) -> bool:
        return len(self.mean_vector) > 0

    @property
    def word_count(self) -> int:
        """The number of columns that are words. Those after them are pairs."""
        return int(np.searchsorted(self.terms, FIRST_PAIR))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, **{field.name: getattr(self, field.name) for field in fields(self)})
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Space":
        return cls(**np.load(io.BytesIO(stored), allow_pickle=False))

    def weigh(self, corpus: Corpus, method: Method) -> tuple[scipy.sparse.csr_matrix, Floats]:
        """Return tf-idf rows and centred embeddings, scaled so that their dot products add up to the similarity."""
        share = method.embedding_share if self.has_meaning else 0
        words = self.wording(corpus.documents, method)
        centred = corpus.vectors.astype(np.float32) - self.mean_vector
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
        return words * np.float32((1 - share) ** 0.5), centred * np.float32(share**0.5)

    def wording(self, documents: Sequence[Document], method: Method) -> scipy.sparse.csr_matrix:
        """Return a tf-idf row for each document. The dot product of two is their cosine."""
        return scipy.sparse.vstack(
            [self._tfidf(counts) for counts in _count_in_batches(documents, method)], format="csr"
        )

    def _tfidf(self, counts: scipy.sparse.csr_matrix) -> scipy.sparse.csr_matrix:
        columns = np.searchsorted(self.terms, counts.indices)
        is_known = np.append(self.terms, -1)[columns] == counts.indices
        columns[~is_known] = len(self.terms)
        # Unknown words count toward the length, or "Icelandic poetry" would be all about its one known word.
        weights = (1 + np.log(counts.data)) * self.idf[columns] * (is_known | (counts.indices < FIRST_PAIR))
        rows = normalize(scipy.sparse.csr_matrix((weights, columns, counts.indptr), (counts.shape[0], len(self.idf))))
        rows.data *= is_known
        rows.eliminate_zeros()
        return rows


def fit_space(corpus: Corpus, method: Method) -> Space:
    sample = corpus.take(np.random.default_rng(0).permutation(len(corpus))[:MAX_SAMPLE].tolist())
    terms, frequency = _terms_worth_keeping(sample.documents, method)
    idf = np.log((1 + len(sample)) / (1 + np.append(frequency, 0))) + 1
    # The pull toward zero keeps a catalogue of a few papers from being centred away.
    mean_vector = sample.vectors.sum(axis=0, dtype=np.float32) / np.float32(len(sample) + 10)
    unfinished = Space(terms, idf.astype(np.float32), mean_vector, np.empty((0, 0), np.float16))
    ordinary = sample.take(range(min(len(sample), BACKGROUND_SAMPLE)))
    words, meaning = unfinished.weigh(ordinary, method)
    both = scipy.sparse.hstack([words, scipy.sparse.csr_matrix(meaning)], format="csr")
    return replace(unfinished, background=_fit_background(both, method))


def _terms_worth_keeping(documents: Sequence[Document], method: Method) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the sorted hashes of all words and of the commoner pairs, and the number of documents that have each."""
    hashes = np.concatenate([counts.indices.astype(np.int32) for counts in _count_in_batches(documents, method)])
    hashes.sort()
    # Most pairs are rare, so they are dropped before anything is counted. In sorted hashes, a common one repeats.
    others = math.ceil(max(2, len(documents) * RAREST_PAIR)) - 1
    is_kept = hashes < FIRST_PAIR
    is_kept[others:] |= hashes[others:] == hashes[:-others]
    terms = np.unique(hashes[is_kept])
    return terms.astype(np.int64), hashes.searchsorted(terms, "right") - hashes.searchsorted(terms)


def _fit_background(ordinary: scipy.sparse.csr_matrix, method: Method) -> NDArray[np.float16]:
    """Return the main directions of ordinary papers, each weighted by how much least squares would shrink it."""
    if not method.background_rank:
        return np.zeros((ordinary.shape[1], 0), np.float16)
    _, strengths, directions = randomized_svd(ordinary, method.background_rank, n_iter=3, random_state=0)
    # A small sample's directions are mostly single papers, so it is not scaled up all the way.
    energy = strengths**2 * BACKGROUND_SAMPLE / max(ordinary.shape[0], 500)
    return np.asarray(directions.T * np.sqrt(energy / (energy + method.background_ridge)), dtype=np.float16, order="C")


def _count_in_batches(documents: Sequence[Document], method: Method) -> Iterator[scipy.sparse.csr_matrix]:
    return (count_terms(documents[start : start + BATCH], method) for start in range(0, len(documents), BATCH))
