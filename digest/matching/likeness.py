"""How like a collection a paper is. "More like these" and a followed collection both go by this.

A collection's papers are sorted into subjects, and a paper is compared with the middle of each by the ranker's own
similarity. `python -m benchmarks.more_like_these` shows what other rules and values give.
"""

from collections.abc import Sequence

import numpy as np
import scipy.sparse
import torch
from numpy.typing import NDArray

from digest.matching.wishes import CollectedPapers
from digest.ranking.documents import Corpus, Document, title_hash
from digest.ranking.feature_space import Floats, Space
from digest.ranking.like_clusters import cluster_likes
from digest.ranking.parameters import Method

MOST_SUBJECTS = 6
# A paper that is so like a subject is a match. The value was chosen on the benchmark's own reading lists, which are
# mostly of busy parts of machine learning, so a collection in a quiet field has fewer matches.
THRESHOLD = 0.2
THRESHOLD_BY_WORDS = 0.12

Rows = NDArray[np.int64]


class Likeness:
    """The subjects of a collection that has papers, the largest first."""

    def __init__(self, collected: CollectedPapers, space: Space, method: Method) -> None:
        self._title_hashes = collected.title_hashes
        self._space = space
        self.threshold = THRESHOLD if space.has_meaning else THRESHOLD_BY_WORDS
        self._share = method.embedding_share if space.has_meaning else 0
        # A pool may go by words alone while the collection has vectors.
        self._vectors = collected.read.vectors[:, : len(space.mean_vector)].astype(np.float32)
        self._words, self._meaning = space.weigh(Corpus(collected.read.documents, self._vectors), method)
        similarity = (self._words @ self._words.T).toarray() + self._meaning @ self._meaning.T
        belongs = _subjects_among(similarity, method)
        self.sizes = belongs.sum(1)
        means = (belongs / self.sizes[:, None]).astype(np.float32)
        # By the mean similarity, a varied subject would have no match, and by the cosine to its middle hundreds.
        cohesion = np.einsum("si,ij,sj->s", means, similarity, means).clip(min=1e-6)
        self._weights = means / cohesion[:, None] ** 0.25

    @property
    def middles(self) -> Floats:
        """A unit vector for each subject, by which to find the papers that are worth comparing with it."""
        sums = self._weights @ self._vectors
        return np.asarray(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9))

    def shares_of(self, count: int) -> list[int]:
        """So many places, shared among the subjects: half equally, and half by their sizes."""
        return [round(count * (1 / len(self.sizes) + size / self.sizes.sum()) / 2) for size in self.sizes.tolist()]

    def of(self, wording: scipy.sparse.csr_matrix, vectors: NDArray[np.floating]) -> Floats:
        """Subjects × papers of likeness, from the papers' tf-idf rows and vectors."""
        return self._compare(self._weights, wording, vectors)

    def most_like(self, wording: scipy.sparse.csr_matrix, vectors: NDArray[np.floating]) -> Rows:
        """For each paper, the place of the collected one that it is most like."""
        return np.asarray(self._compare(np.eye(len(self._vectors), dtype=np.float32), wording, vectors).argmax(0))

    def matches(
        self, likeness: Floats, documents: Sequence[Document], threshold: float | None = None
    ) -> tuple[Rows, Floats]:
        """The rows that match and are not in the collection, in their order, with strengths that fall from 1.

        The subjects take turns by their sizes, so that a busy one cannot crowd out the others.
        """
        best = likeness.max(0)
        close = np.flatnonzero(best >= (self.threshold if threshold is None else threshold))
        close = close[np.argsort(-best[close], kind="stable")]
        rows = close[[title_hash(documents[row].title) not in self._title_hashes for row in close.tolist()]]
        subjects = likeness[:, rows].argmax(0)
        places = (subjects == np.arange(len(self.sizes))[:, None]).cumsum(1)[subjects, np.arange(len(rows))]
        order = np.argsort(places / self.sizes[subjects], kind="stable")
        return rows[order], np.arange(1, len(rows) + 1, dtype=np.float32) ** -0.5

    def _compare(self, weights: Floats, wording: scipy.sparse.csr_matrix, vectors: NDArray[np.floating]) -> Floats:
        by_words = (wording @ (scipy.sparse.csr_matrix(weights) @ self._words).T).T.toarray()
        if not self._share:
            return np.asarray(by_words)
        # As `Space.weigh` centres them, but without a copy of a whole pool's vectors.
        vectors, mean = np.asarray(vectors, np.float32), self._space.mean_vector
        lengths = np.sqrt((np.vecdot(vectors, vectors) - 2 * vectors @ mean + mean @ mean).clip(min=1e-9))
        middles = weights @ self._meaning
        by_meaning = (middles @ vectors.T - (middles @ mean)[:, None]) / lengths
        return np.asarray((1 - self._share) ** 0.5 * by_words + self._share**0.5 * by_meaning, np.float32)


def _subjects_among(similarity: Floats, method: Method) -> NDArray[np.bool_]:
    """Subjects × papers of whether the paper is on the subject. Of subjects of one size, the earlier papers' stay."""
    [first_of] = cluster_likes(
        torch.from_numpy(similarity).float()[None], torch.ones(1, len(similarity)), method
    ).numpy()
    firsts, sizes = np.unique(first_of, return_counts=True)
    return np.asarray(first_of == firsts[np.argsort(-sizes, kind="stable")[:MOST_SUBJECTS], None])
