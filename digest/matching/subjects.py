"""The signs that a paper is on a subject, for many subjects at once, in torch. `rules` weighs them.

Two signs compare a paper with others. Those others are always the last seven days' papers, so that an answer does not
depend on how many older ones are at hand.
"""

from collections.abc import Callable, Sequence

import numpy as np
import scipy.sparse
import torch
from numpy.typing import NDArray
from torch import Tensor

from digest.interests.grammar import phrases_of
from digest.interests.reading import Term
from digest.interests.vocabulary import Vocabulary
from digest.matching.paper_index import PaperIndex
from digest.ranking.feature_space import BATCH
from digest.text.words import stems_of

# The papers that answer a subject most plainly show what its other papers look like.
PLAINEST = 8
# Any paper further down counts as standing here, and may still match.
LOWEST_PLACE = 600
# The only paper that has a subject's words has none to be like, which is no sign against it.
LONE_LIKENESS = 0.05

Unit = tuple[str, ...]


class SubjectSigns:
    """The signs for the papers of one index. `vectors`, `is_recent` and the tf-idf `wording` have a row for each."""

    def __init__(
        self,
        index: PaperIndex,
        vocabulary: Vocabulary,
        vectors: Tensor,
        mean_vector: Tensor,
        is_recent: Tensor,
        wording: Callable[[], scipy.sparse.csr_matrix],
    ) -> None:
        self.index = index
        self.vocabulary = vocabulary
        self.vectors = vectors
        self.mean_vector = mean_vector
        lengths = [(part - mean_vector).norm(dim=1) for part in vectors.split(BATCH)]
        self.centred_lengths = torch.cat(lengths).clamp(min=1e-9)
        self.recent = is_recent.nonzero()[:, 0]
        self.wording = wording

    def of(
        self, subjects: Sequence[Term], meanings: Tensor | None, allowed: Tensor
    ) -> tuple[dict[str, Tensor], Tensor]:
        """Return each sign as subjects × papers, and which papers can match at all. Without meanings, words count."""
        phrases = [phrases_of(subject.text) for subject in subjects]
        stems = [_runs_in(own, 1) for own in phrases]
        pairs = [_runs_in(own, 2) for own in phrases]
        word_share, word_stress = self._mentions(subjects, stems)
        pair_share, pair_stress = self._mentions(subjects, pairs)
        signs = {"words": word_share, "phrases": pair_stress}
        signs["length"] = word_share.new_tensor([[len(own)] for own in stems]).log().expand_as(word_share)
        if meanings is None:
            allowed = allowed & (word_share > 0)
        else:
            signs["meaning"] = meanings @ self.vectors.T
        first_guess = (signs.get("meaning", 0.5) * (0.5 + word_stress) + 0.15 * pair_share).masked_fill_(~allowed, -1)
        best = first_guess.index_select(1, self.recent).topk(min(LOWEST_PLACE, len(self.recent)))
        signs["place"] = torch.searchsorted(-best.values, -first_guess).float().log1p_()
        guesses = best.values[:, :PLAINEST]
        lead = guesses.clamp(min=1e-3).pow(4) * (guesses > -1)
        signs["likeness"] = self._likeness(self.recent[best.indices[:, :PLAINEST]], lead, meanings is not None)
        return signs, allowed

    def _mentions(self, subjects: Sequence[Term], units: Sequence[Sequence[Unit]]) -> tuple[Tensor, Tensor]:
        """Return the share of each subject's words, or pairs of words, that each paper has. Rare ones count more.

        In the second tensor, one counts fully only if it comes again and again.
        """
        found = []
        weights = []
        owners = []
        for place, (subject, own) in enumerate(zip(subjects, units, strict=True)):
            rarities = [sum(map(self.vocabulary.weight, unit)) ** 2 for unit in own]
            found += [self._occurrences(unit, subject) for unit in own]
            weights += [rarity / (sum(rarities) or 1) for rarity in rarities]
            owners += [place] * len(own)
        paper_count = len(self.index)
        device = self.vectors.device
        cells = np.concatenate([rows + np.int64(unit * paper_count) for unit, rows in enumerate(found)])
        cells_once, times = torch.from_numpy(cells).to(device).unique_consecutive(return_counts=True)
        unit = cells_once // paper_count
        cell = torch.tensor(owners, device=device)[unit] * paper_count + cells_once % paper_count
        weight = torch.tensor(weights, device=device)[unit]
        share, stress = torch.zeros(2, len(subjects) * paper_count, device=device)
        share.index_add_(0, cell, weight)
        stress.index_add_(0, cell, weight * times / (times + 2))
        return share.view(len(subjects), -1), stress.view(len(subjects), -1)

    def _occurrences(self, unit: Unit, subject: Term) -> NDArray[np.int32]:
        """Return a paper's row for each time that it has the unit, in order. An acronym counts as its long form."""
        spellings = [unit]
        for acronym, long_form in subject.acronyms:
            short = tuple(stems_of(acronym))
            long = stems_of(long_form)
            if f" {' '.join(unit)} " in f" {' '.join(long)} ":
                spellings.append(short)
            elif len(short) == 1 and short[0] in unit:
                spellings.append(tuple(part for stem in unit for part in (long if stem == short[0] else [stem])))
        found = list(map(self.index.stems.texts_with, spellings))
        return np.sort(np.concatenate(found)) if found[1:] else found[0]

    def _likeness(self, leaders: Tensor, lead: Tensor, by_meaning: bool) -> Tensor:
        """Return each paper's mean cosine to the leading papers, weighted by their lead. A leader leaves itself out."""
        cosines = self._cosines_by_meaning if by_meaning else self._cosines_by_words
        to_middle, among_leaders = cosines(leaders, _as_shares(lead))
        # Taking a leader's own part out of `to_middle` would leave mostly errors of rounding where it leads by far.
        others = _as_shares(lead[:, None] * (1 - torch.eye(lead.shape[1], device=lead.device)))
        own = (others * among_leaders).sum(2) + LONE_LIKENESS * (others.sum(2) == 0)
        return to_middle.scatter_(1, leaders, own).clamp_(0, 1)

    def _cosines_by_meaning(self, leaders: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
        """Return subjects × papers of mean cosines to the leaders, and subjects × leaders × leaders of cosines."""
        centred = (self.vectors[leaders] - self.mean_vector) / self.centred_lengths[leaders, None]
        middle = (shares[:, :, None] * centred).sum(1)
        to_middle = (middle @ self.vectors.T - (middle @ self.mean_vector)[:, None]) / self.centred_lengths
        return to_middle, centred @ centred.mT

    def _cosines_by_words(self, leaders: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
        wording = self.wording()
        spread = shares.new_zeros(len(shares), len(self.index)).scatter_(1, leaders, shares)
        middles = scipy.sparse.csr_matrix(spread.cpu().numpy()) @ wording
        rows = leaders.cpu().numpy()
        first, second = np.broadcast_arrays(rows[:, :, None], rows[:, None, :])
        among = np.asarray(wording[first.ravel()].multiply(wording[second.ravel()]).sum(1)).reshape(first.shape)
        to_middle = (wording @ middles.T).T.toarray()
        return torch.from_numpy(to_middle).to(shares.device), torch.from_numpy(among).to(shares.device)


def _runs_in(phrases: Sequence[Unit], length: int) -> list[Unit]:
    """Return each run of so many stems once. A shorter phrase stands for itself, even an empty one."""
    runs = (phrase[start : start + length] for phrase in phrases for start in range(max(len(phrase) - length, 0) + 1))
    return list(dict.fromkeys(runs))


def _as_shares(weights: Tensor) -> Tensor:
    """Scale the last dimension to add up to 1. Zeros stay zeros."""
    return weights / weights.sum(-1, keepdim=True).clamp(min=1e-20)
