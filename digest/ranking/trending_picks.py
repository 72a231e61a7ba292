"""The places in a digest that go to what is trending."""

import torch
from torch import Tensor

from digest.ranking.candidates import Candidates, News
from digest.ranking.classifier import Classifiers, Labels

# A category is the reader's field if this share of their matches is in it, and this many.
FIELD_SHARE = 0.2
FEWEST_IN_FIELD = 4
# Past this point of the dial, trending papers come from all fields, if the reader's own has some upvotes.
EVERYONE_DIAL = 0.5
FEWEST_UPVOTED_IN_FIELD = 5
# How much trend a paper loses for its similarity to the reader's dislikes.
DISLIKE_PENALTY = 4
# Any two papers of one field are this alike, which costs nothing.
SAME_FIELD_SIMILARITY = 0.08


class TrendingPicker:
    def __init__(self, candidates: Candidates, news: News) -> None:
        self.candidates = candidates
        self.upvoted = news.trend.nonzero()[:, 0]
        self.trend = news.trend[self.upvoted]
        self.scorer = candidates.scorer_of(candidates.features[self.upvoted]) if len(self.upvoted) else None

    def best(
        self,
        labels: Labels,
        classifiers: Classifiers,
        matches: Tensor,
        blocked: Tensor,
        dial: Tensor,
        length: int,
        is_near: Tensor | None = None,
        has_interests: Tensor | None = None,
    ) -> Tensor:
        """Return each reader's most trending papers that are fit for them, padded with -1.

        `is_near` is for readers × upvoted papers. Without it, only a reader's matches are near them.
        """
        if is_near is None:
            is_near = (matches[:, :, None] == self.upvoted).any(1)
        in_field = self._in_field(matches)
        if has_interests is None:
            has_interests = classifiers.shares.sum(1) > 0
        wants_all = ~has_interests | ((dial > EVERYONE_DIAL) & (in_field.sum(1) >= FEWEST_UPVOTED_IN_FIELD))
        appeal = self.trend - DISLIKE_PENALTY * self._dislike(labels, classifiers)
        appeal = appeal * ((is_near | wants_all[:, None]) & ~blocked[:, self.upvoted])
        appeal, places = appeal.topk(min(length, len(self.upvoted)))
        return self.upvoted[places].masked_fill(appeal <= 0, -1)

    def _in_field(self, matches: Tensor) -> Tensor:
        fields = self.candidates.fields
        is_match = (matches >= 0).float()
        counts = is_match.new_zeros(len(matches), self.candidates.field_count).scatter_add_(
            1, fields[matches], is_match
        )
        needed = (FIELD_SHARE * is_match.sum(1, keepdim=True)).clamp(min=FEWEST_IN_FIELD)
        return counts[:, fields[self.upvoted]] >= needed

    def _dislike(self, labels: Labels, classifiers: Classifiers) -> Tensor:
        dislikes = (-labels.weights).clamp(min=0, max=1)
        penalty = dislikes.new_zeros(len(dislikes), len(self.upvoted))
        reader = dislikes.any(1).nonzero()[:, 0]
        if self.scorer and len(reader):
            coefficients = (dislikes / dislikes.sum(1, keepdim=True).clamp(min=1).sqrt())[:, None]
            scores = self.scorer.score(classifiers.documents, coefficients, reader, torch.zeros_like(reader))
            penalty[reader] = (scores - SAME_FIELD_SIMILARITY).clamp(min=0)
        return penalty
