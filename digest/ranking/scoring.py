"""Apply a batch of classifiers to all candidates."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import embedding, embedding_bag

from digest.ranking.features import Features

# A CPU is fastest while the busy rows of the weight table stay in its cache.
CPU_TABLE_WIDTH = 32
# A rough score reads only so many of the main directions in which the candidates' vectors differ.
ROUGH_DIRECTIONS = 96
# torch takes 8 or 16 bytes for each cell of a mask that it sums or selects by, so a large one goes in steps.
ROWS_A_STEP = 2_000


@dataclass(frozen=True)
class RoughScores:
    """Scores in a row for each interest, which are exact in their words and near in their meaning."""

    scores: Tensor
    # The part of each interest's vector that `scores` has not used.
    unused: Tensor


class Scorer:
    def __init__(self, candidates: Features, term_count: int, dense: Tensor | None = None) -> None:
        """`dense` is the candidates' `dense_part`, if that is at hand."""
        is_term = candidates.weights > 0
        terms = _selected(candidates.terms, is_term)
        # Only terms that candidates have get a row in the weight table, the commonest first.
        frequency = torch.bincount(terms, minlength=term_count)
        self.table_height = int((frequency > 0).sum()) + 1
        self.table_row = frequency.argsort(descending=True, stable=True).argsort().clamp(max=self.table_height - 1)
        self.term_rows = self.table_row.int().index_select(0, terms)
        del terms
        self.term_weights = _selected(candidates.weights, is_term)
        lengths = torch.cat([part.sum(1) for part in is_term.split(ROWS_A_STEP)])
        self.term_starts = (lengths.cumsum(0) - lengths).int()
        self.dense = dense_part(candidates) if dense is None else dense

    def score(self, labels: Features, coefficients: Tensor, reader: Tensor, interest: Tensor) -> Tensor:
        """Return a row of scores for each (reader, interest), from readers × interests × labels of coefficients."""
        scores = _vectors(labels, coefficients)[reader, interest] @ self.dense.T
        self._add_term_scores(scores, labels, reader, coefficients[reader, interest])
        return scores

    def score_roughly(self, labels: Features, coefficients: Tensor, reader: Tensor, interest: Tensor) -> RoughScores:
        """Return nearly what `score` does, at less cost. `missing` gives the rest, for the few best papers."""
        directions, main_parts = self._main_directions
        vectors = _vectors(labels, coefficients)[reader, interest]
        along = vectors @ directions
        scores = along @ main_parts.T
        self._add_term_scores(scores, labels, reader, coefficients[reader, interest])
        return RoughScores(scores, vectors - along @ directions.T)

    def missing(self, unused: Tensor, papers: Tensor) -> Tensor:
        """Return what the rough score lacks, for interests × papers."""
        parts = zip(unused.split(CPU_TABLE_WIDTH // 4), papers.split(CPU_TABLE_WIDTH // 4), strict=True)
        return torch.cat([torch.bmm(embedding(rows, self.dense), own[:, :, None])[:, :, 0] for own, rows in parts])

    @cached_property
    def _main_directions(self) -> tuple[Tensor, Tensor]:
        directions = torch.linalg.eigh(self.dense.T @ self.dense).eigenvectors[:, -ROUGH_DIRECTIONS:].contiguous()
        return directions, self.dense @ directions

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
        """Multiply the candidates' terms by the table, with whichever kernel is faster on the device."""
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


def dense_part(candidates: Features) -> Tensor:
    return torch.cat([candidates.meaning, -candidates.ordinariness], 1)


def _selected(values: Tensor, mask: Tensor) -> Tensor:
    selected = values.new_empty(int(mask.count_nonzero()))
    done = 0
    for part, own in zip(values.split(ROWS_A_STEP), mask.split(ROWS_A_STEP), strict=True):
        chosen = part[own]
        selected[done : done + len(chosen)] = chosen
        done += len(chosen)
    return selected


def _vectors(labels: Features, coefficients: Tensor) -> Tensor:
    return torch.cat([coefficients @ labels.meaning, coefficients @ labels.ordinariness], 2)
