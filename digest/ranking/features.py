"""Documents as tensors, and the similarity between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse
import torch
from torch import Tensor

from digest.ranking.documents import Corpus
from digest.ranking.feature_space import BATCH, TERMS_KEPT, Space
from digest.ranking.parameters import Method

# When a long document has too many terms, a pair must be this many times as heavy as a word to take its place.
PAIR_HANDICAP = 3
# So few that their table stays in a CPU's cache.
READERS_A_TABLE = 8


@dataclass(frozen=True)
class Features:
    """Documents as tensors. Similarity is the dot product of `weights`, plus `meaning`'s, minus `ordinariness`'s."""

    terms: Tensor
    weights: Tensor
    meaning: Tensor
    ordinariness: Tensor

    def __len__(self) -> int:
        return len(self.terms)

    def __getitem__(self, rows: Tensor) -> "Features":
        """Return these rows. `rows` may have any shape, and -1 is the last row."""
        flat = rows.flatten().remainder(len(self))
        return Features(*(part.index_select(0, flat).view(*rows.shape, part.shape[-1]) for part in self.parts))

    @property
    def parts(self) -> tuple[Tensor, ...]:
        return self.terms, self.weights, self.meaning, self.ordinariness

    def none(self) -> "Features":
        return Features(*(part[:0] for part in self.parts))

    def with_blank_row(self) -> "Features":
        """Add a last row that is like nothing, so that -1 can pad a batch."""
        return concatenate([self, Features(*(part.new_zeros(1, part.shape[-1]) for part in self.parts))])


def concatenate(blocks: Sequence[Features], dim: int = 0) -> Features:
    return Features(*(torch.cat(parts, dim) for parts in zip(*(block.parts for block in blocks), strict=True)))


def featurise(corpus: Corpus, space: Space, method: Method, device: str) -> Features:
    terms = np.empty((len(corpus), TERMS_KEPT), np.int32)
    weights, meaning, ordinariness = (
        np.empty((len(corpus), width), np.float32)
        for width in (TERMS_KEPT, len(space.mean_vector), space.background.shape[1])
    )
    # The steps take several times the room of their result, so they go a batch at a time.
    for start in range(0, len(corpus), BATCH):
        rows = slice(start, start + BATCH)
        words, meaning[rows] = space.weigh(Corpus(corpus.documents[rows], corpus.vectors[rows]), method)
        used, columns = np.unique(words.indices, return_inverse=True)
        compact = scipy.sparse.csr_matrix((words.data, columns, words.indptr), (words.shape[0], len(used)))
        ordinariness[rows] = compact @ space.background[used].astype(np.float32)
        terms[rows], weights[rows] = _heaviest_terms(words, space.word_count)
    ordinariness += meaning @ space.background[len(space.idf) :].astype(np.float32)
    return Features(*(torch.from_numpy(array).to(device) for array in (terms, weights, meaning, ordinariness)))


def shared_columns(documents: Features) -> Tensor:
    """Give each term that a reader's documents share a small column number, and each other term 0.

    It turns each reader's sparse products into small dense ones.
    """
    if documents.terms.is_cpu:
        return _shared_columns_without_sorting(documents.terms)
    ordered, origin = documents.terms.flatten(1).sort(dim=1)
    repeats = ordered[:, 1:] == ordered[:, :-1]
    edge = repeats.new_zeros(len(documents), 1)
    follows = torch.cat([edge, repeats], 1)
    precedes = torch.cat([repeats, edge], 1)
    columns = (precedes & ~follows).cumsum(1) * (follows | precedes)
    return torch.empty_like(columns).scatter_(1, origin, columns).view_as(documents.terms)


def _shared_columns_without_sorting(terms: Tensor) -> Tensor:
    """Number the shared terms by a table. A term's places all write to one cell, and the one left stands for all."""
    flat = terms.flatten(1).long()
    places = torch.arange(flat.shape[1], dtype=torch.int32, device=terms.device).expand(READERS_A_TABLE, -1)
    table = torch.empty(READERS_A_TABLE, int(terms.max()) + 1, dtype=torch.int32, device=terms.device)
    parts = flat.split(READERS_A_TABLE)
    stand_in = torch.cat([table.scatter_(1, part, places).gather(1, part) for part in parts])
    is_other = stand_in != places[0]
    stand_in = stand_in.long()
    is_shared = torch.zeros_like(is_other).scatter_add_(1, stand_in, is_other)
    return (is_shared.cumsum(1) * is_shared).gather(1, stand_in).view_as(terms)


def similarities(documents: Features, columns: Tensor) -> Tensor:
    """Return the similarities among each reader's documents, as readers × documents × documents."""
    weights = documents.weights
    meaning = documents.meaning
    ordinariness = documents.ordinariness
    shared = weights.new_zeros(*weights.shape[:2], int(columns.max()) + 1).scatter_(2, columns, weights)
    shared[:, :, 0] = 0
    products = shared @ shared.mT
    products.diagonal(dim1=1, dim2=2).copy_(weights.square().sum(2))
    return products + meaning @ meaning.mT - ordinariness @ ordinariness.mT


def _heaviest_terms(words: scipy.sparse.csr_matrix, word_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's terms and their weights, heaviest first."""
    # Padding has no weight, and the column of unknown words, which no real term has.
    terms = np.full((words.shape[0], TERMS_KEPT), words.shape[1] - 1, np.int32)
    weights = np.zeros(terms.shape, np.float32)
    for row, (start, end) in enumerate(zip(words.indptr[:-1], words.indptr[1:], strict=True)):
        own_terms = words.indices[start:end]
        own_weights = words.data[start:end]
        if len(own_terms) > TERMS_KEPT:
            own_terms, own_weights = _shorten(own_terms, own_weights, word_count)
        order = np.argsort(-own_weights, kind="stable")
        terms[row, : len(order)] = own_terms[order]
        weights[row, : len(order)] = own_weights[order]
    return terms, weights


def _shorten(terms: np.ndarray, weights: np.ndarray, word_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Drop terms, pairs first. By weight alone, an abstract would lose the plain words that others share."""
    claims = np.where(terms < word_count, weights, weights / PAIR_HANDICAP)
    kept = np.argsort(-claims, kind="stable")[:TERMS_KEPT]
    # The vector keeps its length, or long abstracts would score less than short ones.
    return terms[kept], weights[kept] * (np.linalg.norm(weights) / (np.linalg.norm(weights[kept]) + 1e-9))
