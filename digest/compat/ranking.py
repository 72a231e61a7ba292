"""Released parts of the ranker, which called its examples a library."""

from collections.abc import Mapping

import torch
from torch import Tensor

from digest.ranking import batch_ranker, training_labels
from digest.ranking.candidates import Candidates
from digest.ranking.classifier import Classifiers, Labels, fit_classifiers
from digest.ranking.features import Features
from digest.ranking.home_categories import HomeCategories
from digest.ranking.interleaving import interleave
from digest.ranking.packed_readers import Readers
from digest.ranking.parameters import Method


class Homes(HomeCategories):
    def __init__(self, filed: Mapping[int, Tensor], library_size: int, candidate_count: int, device: str) -> None:
        super().__init__(filed, library_size, candidate_count, device)


class Labeller(training_labels.Labeller):
    def __init__(self, readers: Readers, library: Features, candidates: Candidates, homes: HomeCategories) -> None:
        super().__init__(readers, library, candidates, homes)
        self.library = self.examples


class Picks(batch_ranker.Picks):
    def __init__(self, papers: Tensor, reasons: Tensor, because_of: Tensor) -> None:
        super().__init__(papers, reasons, because_of, torch.zeros_like(papers, dtype=torch.float32))


class Ranker(batch_ranker.Ranker):
    def __init__(
        self, candidates: Candidates, library: Features, readers: Readers, homes: Mapping[int, Tensor] | None = None
    ) -> None:
        super().__init__(candidates, library, readers, homes)
        vars(self.labeller)["library"] = self.labeller.examples


def fit(labels: Labels, library: Features, method: Method) -> Classifiers:
    return fit_classifiers(labels, library, method)


def merge(lists: Tensor, shares: Tensor, groups: Tensor, length: int) -> tuple[Tensor, Tensor]:
    papers, entry = interleave(lists, shares, groups, length)
    return papers, entry // lists.shape[2]
