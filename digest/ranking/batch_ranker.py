"""Readers and candidates in, picks out. The same tensor code runs on the CPU and on CUDA."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

import torch
from torch import Tensor
from torch.nn.functional import pad

from digest.ranking.batches import for_each_batch
from digest.ranking.candidates import Candidates, News
from digest.ranking.classifier import Classifiers, Labels, fit_classifiers
from digest.ranking.features import Features, concatenate, shared_columns, similarities
from digest.ranking.interleaving import close_gaps, interleave, with_typed_ahead
from digest.ranking.matching import MATCH_BONUS, InterestMatches
from digest.ranking.packed_readers import Readers
from digest.ranking.shortlists import Shortlists
from digest.ranking.training_labels import Labeller
from digest.ranking.trending_picks import TrendingPicker
from digest.ranking.vote_judge import Evidence, VoteJudge
from digest.ranking.vote_rules import VoteRules, default_vote_rules

# How many of an interest's best papers compete for the digest.
SHORTLIST = 50
# With the dial at 1, the top trending paper gains this many times the interest's best score.
TREND_BOOST = 2
FOLLOWED_SHARE = 4
# Where all candidates are put in a digest's order, what is left of the score of one that is no match.
NO_MATCH_WEIGHT = 0.05
FEWEST_FOR_ROUGH_PASS = 10_000
# The rough pass hands on so many papers more than are wanted.
ROUGH_SURPLUS = 60


class Reason(IntEnum):
    INTEREST = 0
    LIKE = 1
    AUTHOR = 2
    TRENDING = 3


@dataclass(frozen=True)
class Picks:
    """The picked papers, as readers × places, best first."""

    # Rows of candidates; -1 where the digest ends.
    papers: Tensor
    reasons: Tensor
    # For an interest or a like, its row of the examples.
    because_of: Tensor
    # The cosine to the likes that placed it, or to the interest times how likely it is to answer that.
    # For a trending paper it is its trend, and for an author's 1.
    scores: Tensor

    @classmethod
    def blank(cls, readers: int, length: int, device: str) -> "Picks":
        papers, reasons, because_of = torch.full((3, readers, length), -1, device=device)
        return cls(papers, reasons, because_of, torch.zeros(readers, length, device=device))

    @property
    def parts(self) -> tuple[Tensor, ...]:
        return self.papers, self.reasons, self.because_of, self.scores

    def fill(self, batch: Tensor, picks: "Picks") -> None:
        for whole, part in zip(self.parts, picks.parts, strict=True):
            whole[batch, : part.shape[1]] = part


class Ranker:
    def __init__(
        self,
        candidates: Candidates,
        examples: Features,
        readers: Readers,
        matches: Mapping[int, Tensor] | None = None,
        near: Mapping[int, Tensor] | None = None,
        rules: VoteRules | None = None,
    ) -> None:
        """Take `matches` and `near` as InterestMatches does. An interest in neither is judged as likes are."""
        self.candidates = candidates
        self.readers = readers
        self.matches = InterestMatches(matches or {}, len(examples), len(candidates), candidates.device, near)
        self.rules = rules or default_vote_rules(candidates.space.has_meaning)
        self.labeller = Labeller(readers, examples, candidates, self.matches)

    def rank(self, top: int) -> Tensor:
        """Return only the papers of `by_relevance`."""
        return self.by_relevance(top).papers

    def by_relevance(self, top: int, news: News | None = None) -> Picks:
        """Return each reader's best candidates, with no cut-off. Their reasons name no liked paper.

        With `news`, they are the reader's days' alone, and matches come first, as in a digest.
        """
        top = min(top, len(self.candidates))
        result = Picks.blank(len(self.readers), top, self.candidates.device)
        for_each_batch(
            self.readers, self.candidates, lambda batch: result.fill(batch, self._rank_batch(batch, top, news))
        )
        return result

    def pick(self, news: News) -> Picks:
        """Return each reader's digest: true matches, blended with what is trending, each with its reason."""
        length = int(self.readers.size.max()) if len(self.readers) else 0
        result = Picks.blank(len(self.readers), length, self.candidates.device)
        trending = TrendingPicker(self.candidates, news)
        for_each_batch(
            self.readers, self.candidates, lambda batch: result.fill(batch, self._pick_batch(batch, news, trending))
        )
        return result

    def evidence(self, news: News) -> tuple[list[Evidence], list[Evidence]]:
        """Return what `pick` weighs, to fit the rules on: for interests made of likes, and for subjects with likes."""
        of_likes: list[Evidence] = []
        of_subjects: list[Evidence] = []

        def collect(batch: Tensor) -> None:
            labels = self.labeller.labels(batch)
            classifiers = fit_classifiers(labels, self.labeller.examples, self.candidates.method)
            best = self._shortlists(labels, classifiers, self._blocked(batch, news), SHORTLIST, least_weight=0)
            liked, joined = VoteJudge(self.candidates, self.matches, labels, classifiers, best).evidence(batch)
            of_likes.append(liked)
            of_subjects.append(joined)

        for_each_batch(self.readers, self.candidates, collect)
        return of_likes, of_subjects

    def _rank_batch(self, batch: Tensor, top: int, news: News | None) -> Picks:
        labels = self.labeller.labels(batch)
        if news is None:
            # A long list has no headings, and is better for merging a subject's list with that of its likes.
            labels = replace(labels, takes_likes=None)
        classifiers = fit_classifiers(labels, self.labeller.examples, self.candidates.method)
        # A reader without interests still gets a list, in which all scores are zero.
        classifiers.shares[:, 0] += classifiers.shares.sum(1) == 0
        best = self._shortlists(labels, classifiers, self._blocked(batch, news), top, NO_MATCH_WEIGHT if news else 1)
        lists = best.by_reader(best.papers.masked_fill(best.scores.isinf(), -1), classifiers)
        each_its_own = torch.arange(len(self.candidates), device=batch.device)
        papers, entry = interleave(lists, classifiers.shares, each_its_own, top)
        reader = torch.arange(len(batch), device=batch.device)[:, None]
        typed_rows = labels.typed_rows(reader, entry // top)
        scores = best.by_reader(best.cosines(classifiers), classifiers).flatten(1).gather(1, entry)
        return Picks(papers, torch.where(typed_rows >= 0, Reason.INTEREST, Reason.LIKE), typed_rows, scores)

    def _pick_batch(self, batch: Tensor, news: News, trending: TrendingPicker) -> Picks:
        size = self.readers.size[batch]
        dial = self.readers.dial[batch]
        length = int(size.max())
        labels = self.labeller.labels(batch)
        classifiers = fit_classifiers(labels, self.labeller.examples, self.candidates.method)
        blocked = self._blocked(batch, news)

        lists, cosines = self._matches(labels, classifiers, blocked, news.trend, dial)
        width = lists.shape[2]
        # Followed authors are one more interest, the last.
        lists = torch.cat([lists, self._followed(batch, blocked, width)], 1)
        shares = pad(with_typed_ahead(classifiers.shares, labels.typed_interests), (0, 1), value=FOLLOWED_SHARE)
        matches, entry = interleave(lists, shares, self.candidates.duplicate_groups, SHORTLIST)
        entry = entry[:, :length]
        scores = pad(cosines.flatten(1), (0, width), value=1).gather(1, entry)

        has_interests = (classifiers.shares.sum(1) > 0) | (self.readers.followed.lengths[batch] > 0)
        if self.readers.follows_something is not None:
            has_interests |= self.readers.follows_something[batch]
        seats = torch.where(has_interests, (dial * size).round().long(), size)
        is_near = self._is_near(batch, lists, trending.upvoted)
        if self.readers.follows_trends is not None:
            follows_trends = self.readers.follows_trends[batch]
            seats = torch.where(follows_trends, seats.maximum(size - (matches >= 0).sum(1)), seats)
            is_near = is_near | follows_trends[:, None]
        popular = trending.best(labels, classifiers, matches, blocked, dial, 2 * length, is_near, has_interests)
        matches, popular = self._share_out(matches[:, :length], popular, size, seats)

        own = Picks(matches, *self._explain(labels, classifiers, matches, entry // width), scores)
        others = Picks(
            popular, torch.full_like(popular, Reason.TRENDING), torch.full_like(popular, -1), news.trend[popular]
        )
        together = close_gaps(*(torch.cat(pair, 1) for pair in zip(own.parts, others.parts, strict=True)))
        return Picks(*(part[:, :length] for part in together))

    def _blocked(self, batch: Tensor, news: News | None) -> Tensor:
        excluded = torch.zeros(len(batch), len(self.candidates), dtype=torch.bool, device=batch.device)
        excluded[self.readers.excluded.pairs(batch)] = True
        return excluded | (news.days < self.readers.first_day[batch, None]) if news else excluded

    def _shortlists(
        self, labels: Labels, classifiers: Classifiers, blocked: Tensor, length: int, least_weight: float
    ) -> Shortlists:
        reader, interest = classifiers.shares.nonzero(as_tuple=True)
        length = min(length, len(self.candidates))
        scorer = self.candidates.scorer
        has_likes = classifiers.has_likes[reader, interest]
        rows = labels.typed_rows(reader, interest)
        rows = torch.where(has_likes, self.matches.near_rows(rows), rows)
        pairs = reader, interest
        distinct = same_as = torch.arange(len(reader), device=reader.device)
        if labels.typed_interests:
            distinct, same_as = labels.distinct_classifiers(reader, interest, has_likes)
            pairs = reader[distinct], interest[distinct]
        rough = None
        if self._has_rough_pass(length):
            rough = scorer.score_roughly(classifiers.documents, classifiers.coefficients, *pairs)
        scores = rough.scores if rough else scorer.score(classifiers.documents, classifiers.coefficients, *pairs)
        if labels.typed_interests:
            scores = self._favour_matches(rows[distinct], scores, least_weight).index_select(0, same_as)
        scores.masked_fill_(blocked[reader], -torch.inf)
        if not rough:
            best = scores.topk(length)
            return Shortlists(reader, interest, rows, best.indices, best.values)
        near, papers = scores.topk(length + ROUGH_SURPLUS, sorted=False)
        weights = self.matches.weights(rows, self.matches.of(rows, papers)).clamp(min=least_weight)
        weights = weights.where(self.matches.covers(rows)[:, None], 1)
        best = (near + weights * scorer.missing(rough.unused[same_as], papers)).topk(length)
        return Shortlists(reader, interest, rows, papers.gather(1, best.indices), best.values)

    def _has_rough_pass(self, length: int) -> bool:
        """Tell whether a rough pass pays. It does only on a CPU, and where nearly all candidates cannot matter."""
        is_many = len(self.candidates) >= max(FEWEST_FOR_ROUGH_PASS, 50 * length)
        return is_many and self.candidates.device == "cpu" and self.candidates.space.has_meaning

    def _favour_matches(self, rows: Tensor, scores: Tensor, least_weight: float) -> Tensor:
        """Weigh each score by how likely the paper is to answer the interest. Scores from likes stay as they are."""
        covered = self.matches.covers(rows).nonzero()[:, 0]
        weights = self.matches.weights(rows[covered], self.matches.of_all(rows[covered]).float())
        scores[covered] = (scores[covered] + MATCH_BONUS) * weights.clamp(min=least_weight)
        return scores

    def _matches(
        self, labels: Labels, classifiers: Classifiers, blocked: Tensor, trend: Tensor, dial: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return readers × interests × papers that truly match, by relevance and trend together, and their cosines."""
        best = self._shortlists(labels, classifiers, blocked, SHORTLIST, least_weight=0)
        cosines = best.cosines(classifiers)
        is_match, relevance = VoteJudge(self.candidates, self.matches, labels, classifiers, best).verdicts(self.rules)
        merit = relevance + TREND_BOOST * dial[best.reader, None] * trend[best.papers].square()
        order = merit.argsort(dim=1, descending=True, stable=True)
        matches = best.papers.masked_fill(~is_match, -1).gather(1, order)
        return best.by_reader(matches, classifiers), best.by_reader(cosines.gather(1, order), classifiers)

    def _is_near(self, batch: Tensor, lists: Tensor, papers: Tensor) -> Tensor:
        """Tell for readers × these papers whether it answers a named interest, or is among their best by likes."""
        listed = torch.zeros(len(batch), len(self.candidates) + 1, dtype=torch.bool, device=batch.device)
        listed.scatter_(1, lists.flatten(1) + 1, True)
        named = self.matches.of(self.readers.interests.padded(batch, -1), papers)
        return listed[:, papers + 1] | (named > 0).any(1)

    def _followed(self, batch: Tensor, blocked: Tensor, width: int) -> Tensor:
        papers = self.readers.followed.padded(batch, -1)
        [papers] = close_gaps(papers.masked_fill(blocked.gather(1, papers.clamp(min=0)), -1))
        return pad(papers, (0, width), value=-1)[:, None, :width]

    def _share_out(self, matches: Tensor, popular: Tensor, size: Tensor, seats: Tensor) -> tuple[Tensor, Tensor]:
        """Give trending papers up to `seats` places and matches the rest, with no paper or near-duplicate twice."""
        places = torch.arange(matches.shape[1], device=size.device)
        groups = self.candidates.duplicate_groups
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
        """Return the interest that put each paper there or, among likes, the one that added most to its score."""
        is_typed = interest < labels.typed_interests
        is_followed = interest == classifiers.shares.shape[1]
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
