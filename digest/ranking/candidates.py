"""The papers that can be picked, with all that is worked out once for every reader."""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from digest.plumbing.memory import return_freed_memory
from digest.ranking.documents import Corpus
from digest.ranking.feature_space import Space
from digest.ranking.features import Features, featurise
from digest.ranking.near_duplicates import duplicate_groups
from digest.ranking.parameters import Method
from digest.ranking.scoring import Scorer, dense_part


class Candidates:
    def __init__(self, corpus: Corpus, space: Space, method: Method, device: str) -> None:
        self.space = space
        self.method = method
        self.device = device
        self.features = featurise(corpus, space, method, device)
        return_freed_memory()
        dense = dense_part(self.features)
        # The meanings are half of the features, and the scorer needs the same numbers.
        self.features = replace(self.features, meaning=dense[:, : len(space.mean_vector)])
        self.scorer = Scorer(self.features, len(space.idf), dense)
        return_freed_memory()
        numbers: dict[str, int] = {}
        primaries = (document.categories[0] if document.categories else "" for document in corpus.documents)
        self.fields = torch.tensor([numbers.setdefault(name, len(numbers)) for name in primaries], device=device)
        self.field_count = len(numbers)

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def duplicate_groups(self) -> Tensor:
        groups = duplicate_groups(self.features, len(self.space.idf))
        return_freed_memory()
        return groups

    def scorer_of(self, features: Features) -> Scorer:
        return Scorer(features, len(self.space.idf))


@dataclass(frozen=True)
class News:
    """What changes about the candidates from hour to hour."""

    # The last day on which each was news, as any increasing number.
    days: Tensor
    # From 0 for no upvotes to 1 for the paper that is trending most.
    trend: Tensor
