"""The released way of deciding matches from tensors alone. Its successor, `digest.interests`, needs their text."""

from collections.abc import Mapping
from enum import IntEnum

import torch
from torch import Tensor

from digest.ranking.feature_space import Space
from digest.ranking.features import Features
from digest.ranking.parameters import Method

# The cosine in meaning that a typed interest needs with none of its words in the paper, and with all of them.
FLOOR_WITHOUT_WORDS = 0.55
FLOOR_WITH_WORDS = 0.1
# A long interest is a list or a sentence: no paper has all of it, and its cosines run lower.
LONG_INTEREST_WORDS = 5
LONG_FLOOR_WITHOUT_WORDS = 0.33
# A paper filed outside a topic's categories needs this much more.
ELSEWHERE_FLOOR = 0.2
# Having this many of an interest's weightiest words counts as having all of them.
TELLING_WORDS = 3
COMPARED_WORDS = 16
# The share of words needed when there is no model.
SHORT_COVERAGE = 0.55
LONG_COVERAGE = 0.3
# What is left of the score of a paper that its authors filed elsewhere.
ELSEWHERE_SCORE = 0.5
# The cosine between a paper and a classifier of likes, with a model and without.
LIKED_FLOOR = 0.14
LIKED_FLOOR_BY_WORDS = 0.08


class Filed(IntEnum):
    UNKNOWN = 0
    HOME = 1
    ELSEWHERE = 2


class Homes:
    """Whether each candidate is filed in an interest's own categories, or elsewhere.

    `filed` holds, for some rows of the library, where each candidate is filed.
    """

    def __init__(self, filed: Mapping[int, Tensor], library_size: int, candidate_count: int, device: str) -> None:
        self._filed = torch.stack([torch.zeros(candidate_count, dtype=torch.int8, device=device), *filed.values()])
        self._factors = torch.where(self._filed == Filed.ELSEWHERE, ELSEWHERE_SCORE, 1.0)
        # The last is for row -1, which stands for any interest without a home.
        self._places = torch.zeros(library_size + 1, dtype=torch.int64, device=device)
        self._places[list(filed)] = torch.arange(1, len(self._filed), device=device)

    def filed(self, rows: Tensor, papers: Tensor) -> Tensor:
        """Where each of the papers is filed, for rows of the library and rows × candidates."""
        return self._filed[self._places[rows, None], papers]

    def favour(self, rows: Tensor, scores: Tensor) -> Tensor:
        """Lower, in place, the scores of the candidates that are filed elsewhere.

        It takes rows of the library, and their scores of all candidates.
        """
        return scores if len(self._filed) == 1 else scores.mul_(self._factors[self._places[rows]])


def matches_typed(interests: Features, papers: Features, filed: Tensor, space: Space, method: Method) -> Tensor:
    """Whether each paper matches its typed interest, for rows of interests and rows × papers."""
    share = method.embedding_share if space.has_meaning else 0
    masses = interests.weights.square()
    unknown_mass = (1 - share - masses.sum(1)).clamp(min=0)
    word_masses, places = (masses * (interests.terms < space.word_count)).topk(COMPARED_WORDS)
    words = interests.terms.gather(1, places)
    is_present = _has_words(papers.terms, words)
    telling_mass = word_masses[:, :TELLING_WORDS].sum(1) + unknown_mass
    coverage = ((is_present * word_masses[:, None]).sum(2) / telling_mass[:, None].clamp(min=1e-9)).clamp(max=1)
    is_long = (word_masses > 0).sum(1, keepdim=True) >= LONG_INTEREST_WORDS
    is_home = filed == Filed.HOME
    more = ELSEWHERE_FLOOR * (filed == Filed.ELSEWHERE)
    if not space.has_meaning:
        return is_home | (coverage >= torch.where(is_long, LONG_COVERAGE, SHORT_COVERAGE) + more)
    meaning = (papers.meaning @ interests.meaning[:, :, None])[:, :, 0] / max(share, 1e-9)
    floor = torch.where(is_long, LONG_FLOOR_WITHOUT_WORDS, FLOOR_WITHOUT_WORDS)
    floor = floor - (floor - FLOOR_WITH_WORDS) * torch.where(is_long, coverage, coverage.square())
    return is_home | (meaning >= floor + more)


def _has_words(terms: Tensor, words: Tensor) -> Tensor:
    """Whether each paper has each of its row's words, as rows × papers × words.

    On a CPU this is several times as fast as `==` and `any` over all the words at once.
    """
    scratch = torch.empty_like(terms)
    return torch.stack([torch.bitwise_xor(terms, word[:, None, None], out=scratch).amin(2) == 0 for word in words.T], 2)


def matches_liked(cosines: Tensor, space: Space) -> Tensor:
    return cosines >= (LIKED_FLOOR if space.has_meaning else LIKED_FLOOR_BY_WORDS)
