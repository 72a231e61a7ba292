"""Which papers match a wish. The answer depends on the paper, the wish and the day's catalogue, and on nothing else."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import scipy.sparse
import torch
from numpy.typing import NDArray
from torch import Tensor

from digest.interests.vocabulary import Vocabulary
from digest.matching.authorship import papers_of
from digest.matching.grades import CANDIDATES, graded
from digest.matching.likeness import Likeness
from digest.matching.paper_index import Mask, PaperIndex
from digest.matching.subjects import SubjectSigns
from digest.matching.wishes import Wish, within
from digest.ranking.documents import Corpus
from digest.ranking.drafts import as_document, threshold_for
from digest.ranking.feature_space import Space
from digest.ranking.fitted_rule import Rule
from digest.ranking.parameters import Method
from digest.text.name_matching import Fit
from digest.text.queries import NOTHING, AnyOf

# Wishes × papers in one step: on a CPU, so few that they stay in its cache.
CELLS_A_BATCH = {"cpu": 300_000, "cuda": 20_000_000}
STRENGTH_OF_INITIALS = 0.5
# Neither likes nor a judge can add a paper to a subject that is less likely than this to be on it.
LEAST_PROBABILITY = 0.01


@dataclass(frozen=True)
class Matches:
    # Rows of the matcher's papers, the strongest match first.
    papers: NDArray[np.int64]
    # From 0 to 1: the probability of being on a subject, the closeness to a draft, or its standing among the
    # papers that are like a collection. A certain match has 1.
    strengths: NDArray[np.float32]


@dataclass
class Matcher:
    corpus: Corpus
    # Which of the papers are of the last seven days.
    is_recent: Mask
    space: Space
    vocabulary: Vocabulary
    rule: Rule
    method: Method
    device: str

    @cached_property
    def index(self) -> PaperIndex:
        return PaperIndex(self.corpus.documents, self.vocabulary.name_counts)

    def matches(self, wishes: Sequence[Wish], least: float | None = None) -> list[Matches]:
        """All the papers that match each wish. Give many wishes at once: it is much faster.

        With `least`, a paper is on a subject from that probability, in place of the rule's threshold.
        """
        return [one for batch in self._batches(wishes) for one in self._match(batch, least or self.rule.threshold)]

    def candidates(self, wishes: Sequence[Wish]) -> list[list[int]]:
        """For wishes that have a subject: the rows of the last seven days' likeliest papers, whatever their grades."""
        found = []
        for batch in self._batches(wishes):
            for own in self._probabilities(batch) * self.is_recent:
                rows = np.argsort(-own, kind="stable")[:CANDIDATES]
                found.append(rows[own[rows] >= LEAST_PROBABILITY].tolist())
        return found

    def subject_signs(self, wishes: Sequence[Wish]) -> tuple[dict[str, Tensor], Tensor]:
        """For wishes that have a subject: what the rule weighs, and which papers can match at all."""
        subjects = [wish.subject for wish in wishes if wish.subject]
        allowed = np.ones((len(wishes), len(self.corpus)), bool)
        for own, wish, subject in zip(allowed, wishes, subjects, strict=True):
            if subject.categories:
                own &= self.index.select(within(subject.categories))
            if wish.without:
                own &= ~self.index.select(AnyOf(wish.without))
        meanings = self._vectors_of(wishes) if self.rule.uses_meaning else None
        return self.signs.of(subjects, meanings, torch.from_numpy(allowed).to(self.device))

    def closeness(self, drafts: Sequence[Wish]) -> NDArray[np.float32]:
        """How close each paper is to each draft: half by meaning, and half by words."""
        own = self.space.wording([as_document(wish.draft) for wish in drafts], self.method)
        by_words: NDArray[np.float32] = (self._wording() @ own.T).T.toarray()
        if not self.space.has_meaning:
            return by_words
        by_meaning: NDArray[np.float32] = (self._vectors_of(drafts) @ self._vectors.T).cpu().numpy()
        return (by_words + by_meaning) / 2

    def likeness_by(self, likeness: Likeness) -> NDArray[np.float32]:
        return likeness.of(self._wording(), self.corpus.vectors)

    def _batches(self, wishes: Sequence[Wish]) -> Iterator[Sequence[Wish]]:
        size = max(1, CELLS_A_BATCH[self.device] // len(self.corpus))
        return (wishes[start : start + size] for start in range(0, len(wishes), size))

    def _probabilities(self, wishes: Sequence[Wish]) -> NDArray[np.float32]:
        signs, allowed = self.subject_signs(wishes)
        return (self.rule.probabilities(signs) * allowed).cpu().numpy()

    def _on_subjects(self, wishes: Sequence[Wish], least: float) -> NDArray[np.float32]:
        probabilities = self._probabilities(wishes)
        for own, wish in zip(probabilities, wishes, strict=True):
            for title, grade in wish.grades.items():
                for row in self.index.rows_by_title.get(title, ()):
                    if own[row] >= LEAST_PROBABILITY:
                        own[row] = graded(own[row], grade, self.rule.threshold)
        return probabilities * (probabilities >= least)

    def _match(self, wishes: Sequence[Wish], least: float) -> list[Matches]:
        strengths = np.zeros((len(wishes), len(self.corpus)), np.float32)
        if places := [place for place, wish in enumerate(wishes) if wish.subject]:
            strengths[places] = self._on_subjects([wishes[place] for place in places], least)
        if places := [place for place, wish in enumerate(wishes) if wish.draft]:
            closeness = self.closeness([wishes[place] for place in places])
            strengths[places] = closeness * (closeness >= threshold_for(self.space.has_meaning))
        found = []
        for own, wish in zip(strengths, wishes, strict=True):
            if wish.certain != NOTHING:
                own[self.index.select(wish.certain)] = 1
            if wish.author:
                for row, (fit, _) in papers_of(self.index, wish.author, wish.person).items():
                    own[row] = 1 if fit == Fit.WHOLE else STRENGTH_OF_INITIALS
            if wish.collected:
                likeness = Likeness(wish.collected, self.space, self.method)
                rows, standing = likeness.matches(self.likeness_by(likeness), self.corpus.documents)
                own[rows] = standing
            if wish.without:
                own[self.index.select(AnyOf(wish.without))] = 0
            papers = np.flatnonzero(own > 0)
            papers = papers[np.argsort(-own[papers], kind="stable")]
            found.append(Matches(papers, own[papers]))
        return found

    def _vectors_of(self, wishes: Sequence[Wish]) -> Tensor:
        return torch.from_numpy(np.array([wish.vector for wish in wishes], np.float32)).to(self.device)

    @cached_property
    def _vectors(self) -> Tensor:
        return torch.from_numpy(self.corpus.vectors.astype(np.float32, copy=False)).to(self.device)

    @cached_property
    def _wording(self) -> Callable[[], scipy.sparse.csr_matrix]:
        """The papers' tf-idf rows, made when first needed. It holds no matcher, so an old pool is freed at once."""
        return cache(partial(self.space.wording, self.corpus.documents, self.method))

    @cached_property
    def signs(self) -> SubjectSigns:
        mean_vector, is_recent = (
            torch.tensor(one, device=self.device) for one in (self.space.mean_vector, self.is_recent)
        )
        return SubjectSigns(self.index, self.vocabulary, self._vectors, mean_vector, is_recent, self._wording)
