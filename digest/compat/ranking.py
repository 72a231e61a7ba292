"""Released parts of the ranker, which called its examples a library."""

from collections.abc import Mapping

import torch
from torch import Tensor

from digest.compat.match_floors import Homes, matches_typed
from digest.ranking import batch_ranker, training_labels
from digest.ranking.candidates import Candidates
from digest.ranking.classifier import Classifiers, Labels, fit_classifiers
from digest.ranking.features import Features
from digest.ranking.interleaving import interleave
from digest.ranking.like_clusters import cluster_likes, number_clusters
from digest.ranking.matching import InterestMatches
from digest.ranking.packed_readers import Readers
from digest.ranking.parameters import Method


class Picks(batch_ranker.Picks):
    def __init__(self, papers: Tensor, reasons: Tensor, because_of: Tensor) -> None:
        super().__init__(papers, reasons, because_of, torch.zeros_like(papers, dtype=torch.float32))


class Labeller(training_labels.Labeller):
    def __init__(self, readers: Readers, library: Features, candidates: Candidates, homes: Homes) -> None:
        by_row = _matches_by_floors(readers, library, candidates, homes)
        matches = InterestMatches(by_row, len(library), len(candidates), candidates.device)
        super().__init__(readers, library, candidates, matches)
        self.library = self.examples


class Ranker(batch_ranker.Ranker):
    def __init__(
        self, candidates: Candidates, library: Features, readers: Readers, homes: Mapping[int, Tensor] | None = None
    ) -> None:
        self.homes = Homes(homes or {}, len(library), len(candidates), candidates.device)
        super().__init__(candidates, library, readers, _matches_by_floors(readers, library, candidates, self.homes))
        vars(self.labeller)["library"] = self.labeller.examples


def fit(labels: Labels, library: Features, method: Method) -> Classifiers:
    return fit_classifiers(labels, library, method)


def group_likes(similarity: Tensor, weights: Tensor, method: Method) -> Tensor:
    return number_clusters(cluster_likes(similarity, weights, method), weights, method)


def merge(lists: Tensor, shares: Tensor, groups: Tensor, length: int) -> tuple[Tensor, Tensor]:
    papers, entry = interleave(lists, shares, groups, length)
    return papers, entry // lists.shape[2]


def _matches_by_floors(readers: Readers, library: Features, candidates: Candidates, homes: Homes) -> dict[int, Tensor]:
    everything = torch.arange(len(candidates), device=candidates.device)[None]
    papers = candidates.features[everything]
    return {
        int(row): matches_typed(
            library[row], papers, homes.filed(row, everything), candidates.space, candidates.method
        )[0]
        for row in readers.interests.values.unique()[:, None]
    }
