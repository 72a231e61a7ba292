"""The one function that recommends. The ranker, and torch with it, is imported when it is first called."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from digest.editions.models import Pick
from digest.papers.models import Paper
from digest.recommend.eligibility import still_pickable
from digest.recommend.pool_cache import current_pool, pool_in_hand
from digest.recommend.profiles import Profile

if TYPE_CHECKING:
    from digest.recommend.pool import Pool
    from digest.recommend.tastes import TasteBatch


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


def recommend(
    profiles: Sequence[Profile], *, rank_all: bool = False, for_page: bool = False
) -> list[list[Recommendation]]:
    """For each profile, what a digest would hold, best first. Give many profiles at once: it is much faster.

    With `rank_all`, every paper that the profile may get instead, in the order of relevance alone.
    With `for_page`, papers that came in the last minute may be missing, and the answer does not wait for them.
    """
    if not profiles:
        return []
    from digest.recommend.tastes import tastes_of

    first_day = min(profile.first_day for profile in profiles)
    pool = pool_in_hand(first_day) if for_page else current_pool(first_day)
    found = recommend_from(pool, tastes_of(profiles), profiles, rank_all)
    return _as_they_are_now(found) if for_page else found


def recommend_from(
    pool: "Pool", batch: "TasteBatch", profiles: Sequence[Profile], rank_all: bool = False
) -> list[list[Recommendation]]:
    from digest.ranking.batch_ranker import Reason
    from digest.recommend.ranker_input import build_ranker, followed_papers, reader_rows

    followed = followed_papers(pool, batch.tastes)
    ranker = build_ranker(pool, batch, reader_rows(pool, profiles, batch.tastes, followed))
    picks = ranker.by_relevance(len(pool.papers), pool.news) if rank_all else ranker.pick(pool.news)
    reasons = {int(reason): Pick.Reason[reason.name] for reason in Reason}
    groups = pool.candidates.duplicate_groups.tolist()
    found: list[list[Recommendation]] = [[] for _ in profiles]
    for own, authors, *columns in zip(found, followed, *(part.tolist() for part in picks.parts), strict=True):
        for row, reason, example, score in zip(*columns, strict=True):
            if row < 0:
                break
            if reason == Reason.AUTHOR:
                because_of = authors[row]
            else:
                because_of = batch.examples[example].title if example >= 0 else ""
            own.append(Recommendation(pool.papers[row], score, reasons[reason], because_of, groups[row]))
    return found


def _as_they_are_now(found: list[list[Recommendation]]) -> list[list[Recommendation]]:
    papers = still_pickable([one.paper.pk for own in found for one in own])
    return [[replace(one, paper=papers[one.paper.pk]) for one in own if one.paper.pk in papers] for own in found]
