"""Apply a batch of classifiers to all candidates."""

import warnings
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from digest.ranking.features import Features

# A CPU is fastest while the busy rows of the weight table stay in its cache.
CPU_TABLE_WIDTH = 32


class Scorer:
    def __init__(self, candidates: Features, term_count: int) -> None:
        is_term = candidates.weights > 0
        # Only terms that candidates have get a row in the weight table, the commonest first.
        frequency = torch.bincount(candidates.terms[is_term], minlength=term_count)
        self.table_height = int((frequency > 0).sum()) + 1
        self.table_row = frequency.argsort(descending=True, stable=True).argsort().clamp(max=self.table_height - 1)
        self.term_rows = self.table_row[candidates.terms[is_term]].int()
        self.term_weights = candidates.weights[is_term]
        lengths = is_term.sum(1)
        self.term_starts = (lengths.cumsum(0) - lengths).int()
        self.dense = torch.cat([candidates.meaning, -candidates.ordinariness], 1)

    def score(self, labels: Features, coefficients: Tensor, reader: Tensor, interest: Tensor) -> Tensor:
        """A row of scores for each (reader, interest), from readers × interests × labels of coefficients."""
        dense = torch.cat([coefficients @ labels.meaning, coefficients @ labels.ordinariness], 2)
        scores = dense[reader, interest] @ self.dense.T
        self._add_term_scores(scores, labels, reader, coefficients[reader, interest])
        return scores

    def _add_term_scores(self, scores: Tensor, labels: Features, reader: Tensor, coefficients: Tensor) -> None:
        """Sum the labels' terms into a table of terms × interests, then look each candidate's terms up in it."""
        width = max(1, min(len(scores), CPU_TABLE_WIDTH) if scores.is_cpu else len(scores))
        table = scores.new_zeros(self.table_height, width)
        for start in range(0, len(scores), width):
            column, label = coefficients[start : start + width].nonzero(as_tuple=True)
            owner = reader[start + column]
            weights = labels.weights[owner, label] * coefficients[start + column, label, None]
            cells = (self.table_row[labels.terms[owner, label]] * width + column[:, None]).flatten()
            table.view(-1).scatter_add_(0, cells, weights.flatten())
            scores[start : start + width] += self._look_up(table).T[: len(scores) - start]
            table.view(-1).index_fill_(0, cells, 0)

    def _look_up(self, table: Tensor) -> Tensor:
        """One product, by whichever kernel is faster on the device."""
        if not table.is_cpu:
            return self._sparse_terms @ table
        return embedding_bag(self.term_rows, table, self.term_starts, mode="sum", per_sample_weights=self.term_weights)

    @cached_property
    def _sparse_terms(self) -> Tensor:
        bounds = torch.cat([self.term_starts, self.term_starts.new_tensor([len(self.term_rows)])])
        shape = len(self.term_starts), self.table_height
        # torch announces that this layout is in beta.
        with warnings.catch_warnings(action="ignore"):
            return torch.sparse_csr_tensor(bounds, self.term_rows, self.term_weights, shape)
