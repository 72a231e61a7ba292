"""The one function that recommends. The ranker, and torch with it, is imported when it is first called."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from digest.editions.models import Pick
from digest.interests.reading import Reading
from digest.papers.models import Paper
from digest.recommend.eligibility import still_pickable
from digest.recommend.pool_cache import NothingToPickError, current_pool, pool_in_hand, word_pool
from digest.recommend.profiles import Profile

if TYPE_CHECKING:
    from digest.recommend.pool import Pool
    from digest.recommend.tastes import Taste, TasteBatch

# With so many papers embedded for a reader, nearly all their picks are those of the fully embedded week.
EARLY_SHORTLIST = 128


@dataclass(slots=True)
class Recommendation:
    paper: Paper
    # Higher is better, 1 at most. Scores compare only among recommendations with the same reason.
    score: float
    reason: Pick.Reason
    # The interest, the liked paper's title or the author; empty for a trending paper.
    because_of: str
    # Near-duplicates share this number, and a digest holds only one of them.
    duplicate_group: int
    # For an interest, the paper's own words that matched, where its title does not show them.
    matched_words: str = ""


@dataclass(frozen=True, slots=True)
class InterestReport:
    """What became of one topic or typed interest."""

    name: str
    # None for a topic.
    reading: Reading | None
    # All the papers that match it and that the profile may get, likeliest first.
    paper_ids: NDArray[np.int64]

    @property
    def count(self) -> int:
        return len(self.paper_ids)


class Recommendations(list[Recommendation]):
    """Best first, with a report on each of the profile's interests."""

    interests: Sequence[InterestReport] = ()
    # The papers were not embedded yet.
    is_by_words = False


def recommend(
    profiles: Sequence[Profile], *, rank_all: bool = False, for_page: bool = False, early: bool = False
) -> list[Recommendations]:
    """For each profile, what a digest would hold. Give many profiles at once: it is much faster.

    With `rank_all`, every paper that the profile may get instead, in the order of relevance alone.
    With `for_page`, papers that came in the last minute may be missing, and the answer does not wait for them.
    With `early`, the last seven days need not be embedded: the papers that these few profiles need are embedded now.
    """
    if not profiles:
        return []
    from digest.recommend.tastes import tastes_of

    first_day = min(profile.first_day for profile in profiles)
    try:
        if early:
            return _recommend_early(profiles, rank_all)
        pool = pool_in_hand(first_day) if for_page else current_pool(first_day)
    except NothingToPickError:
        return [Recommendations() for _ in profiles]
    found = recommend_from(pool, tastes_of(profiles, pool.reader), profiles, rank_all)
    if for_page:
        for own in found:
            own.is_by_words = pool.is_by_words
        papers = still_pickable([one.paper.pk for own in found for one in own])
        for own in found:
            own[:] = [replace(one, paper=papers[one.paper.pk]) for one in own if one.paper.pk in papers]
    return found


def _recommend_early(profiles: Sequence[Profile], rank_all: bool) -> list[Recommendations]:
    """Words choose a shortlist, and only that is embedded and ranked as usual."""
    from digest.recommend.early_pools import shortlist_pool
    from digest.recommend.tastes import tastes_of

    by_words = word_pool()
    batch = tastes_of(profiles, by_words.reader)
    # A longer digest, half of it trending, holds what relevance alone would miss.
    roomy = [replace(one, size=2 * one.size, trending_dial=max(one.trending_dial, 50)) for one in profiles]
    digests = recommend_from(by_words, batch, roomy)
    shortlist: set[int] = set()
    for profile, digest, ranked in zip(profiles, digests, recommend_from(by_words, batch, profiles, True), strict=True):
        length = max(EARLY_SHORTLIST, EARLY_SHORTLIST * profile.size // 20, 16 * len(digest.interests))
        shortlist.update(one.paper.pk for one in [*digest, *ranked[:length]])
    pool = shortlist_pool(by_words, shortlist)
    found = recommend_from(pool, batch, profiles, rank_all)
    for own, digest in zip(found, digests, strict=True):
        # Of the papers outside the shortlist, only their words can tell which match.
        own.interests = [
            replace(sure, paper_ids=np.append(sure.paper_ids, np.setdiff1d(wider.paper_ids, pool.paper_ids)))
            for sure, wider in zip(own.interests, digest.interests, strict=True)
        ]
    return found


def recommend_from(
    pool: "Pool", batch: "TasteBatch", profiles: Sequence[Profile], rank_all: bool = False
) -> list[Recommendations]:
    from digest.ranking.batch_ranker import Reason
    from digest.recommend.ranker_input import build_ranker, followed_papers, reader_rows

    followed = followed_papers(pool, batch.tastes)
    readers = reader_rows(pool, profiles, batch.tastes, followed)
    ranker = build_ranker(pool, batch, readers)
    picks = ranker.by_relevance(len(pool.papers), pool.news) if rank_all else ranker.pick(pool.news)
    reasons = {int(reason): Pick.Reason[reason.name] for reason in Reason}
    groups = pool.candidates.duplicate_groups.tolist()
    found = [Recommendations() for _ in profiles]
    for own, authors, *columns in zip(found, followed, *(part.tolist() for part in picks.parts), strict=True):
        for row, reason, example, score in zip(*columns, strict=True):
            if row < 0:
                break
            one = Recommendation(pool.papers[row], score, reasons[reason], "", groups[row])
            if reason == Reason.AUTHOR:
                one.because_of = authors[row]
            elif example >= 0:
                one.because_of = batch.examples[example].title
            if example in batch.subjects and not rank_all:
                one.matched_words = pool.subjects.words(batch.subjects[example], batch.examples[example], row)
            own.append(one)
    days = pool.news.days.cpu().numpy()
    for own, taste, rows in zip(found, batch.tastes, readers, strict=True):
        may_get = days >= rows.first_day
        may_get[rows.excluded] = False
        own.interests = _reports(pool, batch, taste, may_get)
    return found


def _reports(pool: "Pool", batch: "TasteBatch", taste: "Taste", may_get: NDArray[np.bool_]) -> list[InterestReport]:
    reports = []
    for row in taste.interests.values():
        if subject := batch.subjects.get(row):
            papers = pool.subjects.matches(subject, batch.examples[row]).papers
            reading = None if subject.topic else subject.reading
            reports.append(InterestReport(subject.name, reading, pool.paper_ids[papers[may_get[papers]]]))
    return reports + [InterestReport(one.name, one.reading, pool.paper_ids[:0]) for one in taste.exclusions]
