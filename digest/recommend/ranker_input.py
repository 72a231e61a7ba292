"""Profiles and their tastes in the ranker's own terms: rows of the examples, and rows of the pool."""

from collections.abc import Sequence

from digest.papers.embedding import corpus_of
from digest.papers.models import Embedded
from digest.ranking.author_identity import Work
from digest.ranking.batch_ranker import Ranker
from digest.ranking.features import Features, featurise
from digest.ranking.packed_readers import ReaderRows, pack
from digest.recommend.eligibility import excluded_rows
from digest.recommend.pool import Pool
from digest.recommend.profiles import Profile
from digest.recommend.tastes import Taste, TasteBatch

# Rows of the pool, each with the followed author who wrote it.
Followed = dict[int, str]


def reader_rows(
    pool: Pool, profiles: Sequence[Profile], tastes: Sequence[Taste], followed: Sequence[Followed]
) -> list[ReaderRows]:
    return [
        ReaderRows(
            interests=list(taste.interests.values()),
            votes=taste.votes,
            excluded=list(excluded),
            followed=list(own),
            first_day=profile.first_day.toordinal(),
            size=profile.size,
            dial=profile.trending_dial / 100,
        )
        for profile, taste, own, excluded in zip(
            profiles, tastes, followed, excluded_rows(pool, profiles, tastes), strict=True
        )
    ]


def followed_papers(pool: Pool, tastes: Sequence[Taste]) -> list[Followed]:
    found: list[Followed] = [{} for _ in tastes]
    wanted = [
        (own, follow)
        for own, taste in zip(found, tastes, strict=True)
        for follow in taste.follows
        if pool.authors.has(follow.name)
    ]
    sources = _featurise([follow for _, follow in wanted], pool)
    for place, (own, follow) in enumerate(wanted):
        rows = pool.authors.papers_by(follow.name, Work(follow.authors, follow.categories), sources, place)
        own.update(dict.fromkeys(rows, follow.name))
    return found


def build_ranker(pool: Pool, batch: TasteBatch, readers: Sequence[ReaderRows]) -> Ranker:
    homes = {row: pool.filed(home) for row, home in batch.homes.items() if home}
    return Ranker(pool.candidates, _featurise(batch.examples, pool), pack(readers, pool.candidates.device), homes)


def _featurise(rows: Sequence[Embedded], pool: Pool) -> Features:
    candidates = pool.candidates
    if not rows:
        return candidates.features.none()
    return featurise(corpus_of(rows), candidates.space, candidates.method, candidates.device)
