"""Which papers of a shortlist are matches, once the reader's votes have had their say."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from digest.ranking.candidates import Candidates
from digest.ranking.classifier import Classifiers, Labels
from digest.ranking.matching import InterestMatches
from digest.ranking.shortlists import Shortlists
from digest.ranking.vote_rules import VoteRules

# A subject's probability is kept so far from 0 and 1, where its odds have no end.
LEAST_DOUBT = 0.01
# Dislikes share their push, so a small loss of score says much: to lose a fifth halves a match's probability.
DISLIKE_POWER = 3
# A subject keeps no paper out that its likes alone would bring with this probability.
SURE_BY_LIKES = 0.3


@dataclass(frozen=True)
class Evidence:
    """What the rules for votes weigh, in a row for each of some interests."""

    reader: Tensor
    # Rows of candidates; -1 for one that cannot match.
    papers: Tensor
    signs: dict[str, Tensor]


class VoteJudge:
    def __init__(
        self,
        candidates: Candidates,
        matches: InterestMatches,
        labels: Labels,
        classifiers: Classifiers,
        best: Shortlists,
    ) -> None:
        self.candidates = candidates
        self.matches = matches
        self.labels = labels
        self.classifiers = classifiers
        self.best = best
        is_named = matches.covers(best.rows)
        # The places of the shortlists whose interest is made of likes, and of those that likes have joined.
        self.liked = (~is_named).nonzero()[:, 0]
        self.joined = (is_named & classifiers.has_likes[best.reader, best.interest]).nonzero()[:, 0]
        self.on_subject = matches.of(best.rows[self.joined], best.papers[self.joined])
        self.weights = matches.weights(best.rows[self.joined], self.on_subject)

    def verdicts(self, rules: VoteRules) -> tuple[Tensor, Tensor]:
        """Return for each paper of each shortlist whether it is a match, and its relevance as a share of the best."""
        best, joined = self.best, self.joined
        is_match = best.scores > 0
        relevance = best.scores / best.scores[:, :1].clamp(min=1e-9)
        is_match[self.liked] &= rules.likes.probabilities(self._like_signs(self.liked)) >= rules.likes.threshold
        if len(joined):
            signs = self._subject_signs()
            by_likes = rules.likes.probabilities(signs)
            with_likes = rules.subject.probabilities(signs).maximum(by_likes * (by_likes >= SURE_BY_LIKES))
            with_likes *= is_match[joined]
            # Likes only add to a subject. It takes dislikes to lose one of its own matches.
            is_match[joined] &= with_likes.maximum(self._own_probabilities()) >= rules.subject.threshold
            relevance[joined] = with_likes / with_likes.amax(1, keepdim=True).clamp(min=1e-9)
        return is_match, relevance

    def evidence(self, batch: Tensor) -> tuple[Evidence, Evidence]:
        """Return what the rules weigh for interests made of likes, and for subjects with likes."""
        reader = batch[self.best.reader]
        papers = self.best.papers.masked_fill(self.best.scores <= 0, -1)
        return (
            Evidence(reader[self.liked], papers[self.liked], self._like_signs(self.liked)),
            Evidence(reader[self.joined], papers[self.joined], self._subject_signs()),
        )

    def _like_signs(self, places: Tensor) -> dict[str, Tensor]:
        closeness = self.best.cosines(self.classifiers)[places].clamp(min=0)
        cohesion = self.classifiers.cohesion[self.best.reader[places], self.best.interest[places], None]
        return {"closeness": closeness, "cohesion": cohesion.expand_as(closeness)}

    def _subject_signs(self) -> dict[str, Tensor]:
        best, joined = self.best, self.joined
        signs = self._like_signs(joined)
        # A shortlist's scores are weighed by the subject's probability, which is a sign of its own here.
        signs["closeness"] = signs["closeness"] / self.weights.clamp(min=1e-9)
        signs["subject"] = self.on_subject.logit(LEAST_DOUBT)
        if self.candidates.space.has_meaning:
            sums = self.classifiers.likes @ self.classifiers.documents.meaning
            middles = normalize(sums[best.reader[joined], best.interest[joined]], dim=1)
            meanings = normalize(self.candidates.features.meaning[best.papers[joined]], dim=2)
            signs["meaning"] = (meanings @ middles[:, :, None])[:, :, 0]
        return signs

    def _own_probabilities(self) -> Tensor:
        """Return the probabilities that the subjects give their own matches, less what dislikes take from them."""
        reader, interest = self.best.reader[self.joined], self.best.interest[self.joined]
        papers = self.best.papers[self.joined]
        own = self.matches.of(self.labels.typed_rows(reader, interest), papers)
        is_dislike = self.labels.weights < 0
        pushes = torch.zeros_like(own)
        if len(places := is_dislike.any(1)[reader].nonzero()[:, 0]):
            coefficients = self.classifiers.coefficients * is_dislike[:, None]
            of_all = self.candidates.scorer.score(
                self.classifiers.documents, coefficients, reader[places], interest[places]
            )
            pushes[places] = -of_all.gather(1, papers[places]).clamp(max=0)
        scores = self.best.scores[self.joined].clamp(min=1e-9)
        share_left = scores / (scores + pushes * self.weights)
        return torch.where(own == 1, 1, own * share_left**DISLIKE_POWER)
