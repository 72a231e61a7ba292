"""Readers and candidates in, picks out. The same tensor code runs on the CPU and on CUDA."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import pad

from digest.ranking.batches import for_each_batch
from digest.ranking.candidates import Candidates, News
from digest.ranking.classifier import Classifiers, Labels, fit
from digest.ranking.features import Features, concatenate, shared_columns, similarities
from digest.ranking.homes import Homes
from digest.ranking.labelling import Labeller
from digest.ranking.matching import matches_liked, matches_typed
from digest.ranking.merging import close_gaps, merge, with_typed_ahead
from digest.ranking.readers import Readers
from digest.ranking.trending_picks import TrendingPicker

# How many of an interest's best papers compete for the digest.
SHORTLIST = 50
# With the dial at 1, the top trending paper gains this many times the interest's best score.
TREND_BOOST = 2
FOLLOWED_SHARE = 4


class Reason(IntEnum):
    INTEREST = 0
    LIKE = 1
    AUTHOR = 2
    TRENDING = 3


@dataclass(frozen=True)
class Picks:
    """Readers × places, best first."""

    # Rows of candidates; -1 where the digest ends.
    papers: Tensor
    reasons: Tensor
    # For an interest or a like, its row of the library.
    because_of: Tensor


@dataclass(frozen=True)
class _Shortlists:
    """A row for each interest that exists, of its best candidates; a blocked one scores minus infinity."""

    reader: Tensor
    interest: Tensor
    papers: Tensor
    scores: Tensor

    def by_reader(self, papers: Tensor, classifiers: Classifiers) -> Tensor:
        lists = papers.new_full((*classifiers.shares.shape, papers.shape[1]), -1)
        lists[self.reader, self.interest] = papers
        return lists


class Ranker:
    def __init__(
        self, candidates: Candidates, library: Features, readers: Readers, homes: Mapping[int, Tensor] | None = None
    ) -> None:
        self.candidates, self.readers = candidates, readers
        self.homes = Homes(homes or {}, len(library), len(candidates), candidates.device)
        self.labeller = Labeller(readers, library, candidates, self.homes)

    def rank(self, top: int) -> Tensor:
        """Each reader's best candidates by relevance alone, with no cut-off; -1 only when none are left."""
        device, top = self.candidates.device, min(top, len(self.candidates))
        ranked = torch.empty(len(self.readers), top, dtype=torch.int32, device=device)
        each_its_own = torch.arange(len(self.candidates), device=device)

        def rank_batch(batch: Tensor) -> None:
            labels = self.labeller.labels(batch)
            classifiers = fit(labels, self.labeller.library, self.candidates.method)
            # A reader without interests still gets a list, in which all scores are zero.
            classifiers.shares[:, 0] += classifiers.shares.sum(1) == 0
            best = self._shortlists(labels, classifiers, self._excluded(batch), top)
            lists = best.by_reader(best.papers.masked_fill(best.scores.isinf(), -1), classifiers)
            ranked[batch] = merge(lists, classifiers.shares, each_its_own, top)[0].int()

        for_each_batch(self.readers, self.candidates, rank_batch)
        return ranked

    def pick(self, news: News) -> Picks:
        """Each reader's digest: true matches, blended with what is trending, each with its reason."""
        length = int(self.readers.size.max()) if len(self.readers) else 0
        result = torch.full((3, len(self.readers), length), -1, device=self.candidates.device)
        trending = TrendingPicker(self.candidates, news)

        def pick_batch(batch: Tensor) -> None:
            picks = self._pick_batch(batch, news, trending)
            result[:, batch, : picks.shape[2]] = picks

        for_each_batch(self.readers, self.candidates, pick_batch)
        return Picks(*result)

    def _pick_batch(self, batch: Tensor, news: News, trending: TrendingPicker) -> Tensor:
        size, dial = self.readers.size[batch], self.readers.dial[batch]
        length = int(size.max())
        labels = self.labeller.labels(batch)
        classifiers = fit(labels, self.labeller.library, self.candidates.method)
        blocked = self._excluded(batch) | (news.days < self.readers.first_day[batch, None])
        lists = self._matches(labels, classifiers, blocked, news.trend, dial)
        followed = self._followed(batch, blocked, lists.shape[2])
        shares = pad(with_typed_ahead(classifiers.shares, labels.typed_interests), (0, 1), value=FOLLOWED_SHARE)
        matches, interest = merge(torch.cat([lists, followed], 1), shares, self.candidates.duplicate_groups, SHORTLIST)

        has_interests = (classifiers.shares.sum(1) > 0) | (self.readers.followed.lengths[batch] > 0)
        seats = torch.where(has_interests, (dial * size).round().long(), size)
        popular = trending.best(labels, classifiers, matches, blocked, dial, 2 * length)
        matches, popular = self._share_out(matches[:, :length], popular, size, seats)
        reasons, because_of = self._explain(labels, classifiers, matches, interest[:, :length])
        parts = (matches, popular), (reasons, torch.full_like(popular, Reason.TRENDING)), (because_of, popular * 0 - 1)
        return torch.stack(close_gaps(*(torch.cat(pair, 1) for pair in parts)))[:, :, :length]

    def _excluded(self, batch: Tensor) -> Tensor:
        excluded = torch.zeros(len(batch), len(self.candidates), dtype=torch.bool, device=batch.device)
        excluded[self.readers.excluded.pairs(batch)] = True
        return excluded

    def _shortlists(self, labels: Labels, classifiers: Classifiers, blocked: Tensor, length: int) -> _Shortlists:
        reader, interest = classifiers.shares.nonzero(as_tuple=True)
        score = partial(self.candidates.scorer.score, classifiers.documents, classifiers.coefficients)
        if labels.typed_interests:
            distinct, same_as = labels.distinct_classifiers(reader, interest)
            pairs = reader[distinct], interest[distinct]
            scores = self.homes.favour(labels.typed_rows(*pairs), score(*pairs)).index_select(0, same_as)
        else:
            scores = score(reader, interest)
        best = scores.masked_fill_(blocked[reader], -torch.inf).topk(min(length, len(self.candidates)))
        return _Shortlists(reader, interest, best.indices, best.values)

    def _matches(
        self, labels: Labels, classifiers: Classifiers, blocked: Tensor, trend: Tensor, dial: Tensor
    ) -> Tensor:
        """Readers × interests × papers that truly match, in the order of relevance and trend together."""
        best, space = self._shortlists(labels, classifiers, blocked, SHORTLIST), self.candidates.space
        is_match = matches_liked(best.scores / classifiers.lengths[best.reader, best.interest, None], space)
        typed = (best.interest < labels.typed_interests).nonzero()[:, 0]
        rows = labels.typed_rows(best.reader[typed], best.interest[typed])
        papers, filed = self.candidates.features[best.papers[typed]], self.homes.filed(rows, best.papers[typed])
        is_match[typed] = matches_typed(self.labeller.library[rows], papers, filed, space, self.candidates.method)
        relevance = best.scores / best.scores[:, :1].clamp(min=1e-9)
        merit = relevance + TREND_BOOST * dial[best.reader, None] * trend[best.papers].square()
        order = merit.argsort(dim=1, descending=True, stable=True)
        return best.by_reader(best.papers.masked_fill(~is_match | (best.scores <= 0), -1).gather(1, order), classifiers)

    def _followed(self, batch: Tensor, blocked: Tensor, width: int) -> Tensor:
        papers = self.readers.followed.padded(batch, -1)
        [papers] = close_gaps(papers.masked_fill(blocked.gather(1, papers.clamp(min=0)), -1))
        return pad(papers, (0, width), value=-1)[:, None, :width]

    def _share_out(self, matches: Tensor, popular: Tensor, size: Tensor, seats: Tensor) -> tuple[Tensor, Tensor]:
        """Trending papers take up to `seats` places and matches the rest, with no paper or near-duplicate twice."""
        places, groups = torch.arange(matches.shape[1], device=size.device), self.candidates.duplicate_groups
        is_assured = (places < (size - seats)[:, None]) & (matches >= 0)
        same = groups[popular][:, :, None] == groups[matches][:, None, :]
        repeats = (groups[popular][:, :, None] == groups[popular][:, None, :]).tril(-1).any(2)
        is_popular = (popular >= 0) & ~(same & is_assured[:, None]).any(2) & ~repeats
        is_popular &= is_popular.cumsum(1) <= seats[:, None]
        is_match = (matches >= 0) & ~(same & is_popular[:, :, None]).any(1)
        is_match &= is_match.cumsum(1) <= (size - is_popular.sum(1))[:, None]
        return matches.masked_fill(~is_match, -1), popular.masked_fill(~is_popular, -1)

    def _explain(
        self, labels: Labels, classifiers: Classifiers, papers: Tensor, interest: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The interest that put each paper there or, among likes, the one that added most to its score."""
        is_typed, is_followed = interest < labels.typed_interests, interest == classifiers.shares.shape[1]
        label = interest * labels.labels_an_interest * is_typed
        if (labels.weights[:, labels.first_vote :] > 0).any():
            count = labels.rows.shape[1]
            together = concatenate([classifiers.documents, self.candidates.features[papers]], dim=1)
            similarity = similarities(together, shared_columns(together))[:, count:, :count]
            coefficients = classifiers.coefficients.take_along_dim((interest * ~is_followed)[:, :, None], dim=1)
            terms = (coefficients * similarity).masked_fill(coefficients <= 0, -torch.inf)
            label = torch.where(is_typed, label, terms.argmax(2))
        reasons = torch.where(is_followed, Reason.AUTHOR, torch.where(is_typed, Reason.INTEREST, Reason.LIKE))
        return reasons, labels.rows.gather(1, label).masked_fill(is_followed, -1)
