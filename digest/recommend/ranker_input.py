"""Profiles and their tastes in the ranker's own terms: rows of the examples, and rows of the pool."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from django.db.models import Max

from digest.editions.models import Pick
from digest.outbox.models import NEVER_SENT
from digest.papers.embedding import corpus_of
from digest.papers.models import Embedded
from digest.ranking.author_identity import Work
from digest.ranking.batch_ranker import Ranker
from digest.ranking.documents import Corpus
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
    last_served = _last_served(profiles, tastes)
    return [
        ReaderRows(
            # Where places are too few for all, the earlier interests get them.
            interests=[taste.interests[name] for name in _longest_waiting_first(taste, last_served[profile.reader_id])],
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
    matches = {
        row: torch.from_numpy(pool.subjects.matches(subject, batch.examples[row]).spread_over(len(pool.papers))).half()
        for row, subject in batch.subjects.items()
    }
    return Ranker(pool.candidates, _featurise(batch.examples, pool), pack(readers, pool.candidates.device), matches)


def _last_served(profiles: Sequence[Profile], tastes: Sequence[Taste]) -> dict[int | None, dict[str, int]]:
    """For readers with more interests than assured places, the last edition in which each interest had a paper."""
    crowded = {
        profile.reader_id: profile.as_of
        for profile, taste in zip(profiles, tastes, strict=True)
        if len(taste.interests) + bool(taste.follows) > profile.size - round(profile.size * profile.trending_dial / 100)
    }
    picks = Pick.objects.filter(edition__subscriber__in=crowded.keys() - {None}, reason=Pick.Reason.INTEREST)
    for reader_id, as_of in crowded.items():
        if as_of:
            picks = picks.exclude(edition__subscriber=reader_id, edition__created_at__gte=as_of)
    sent = picks.exclude(edition__delivery__state__in=NEVER_SENT).order_by()
    served: dict[int | None, dict[str, int]] = defaultdict(dict)
    for reader_id, name, sequence in sent.values_list("edition__subscriber", "because_of").annotate(
        Max("edition__sequence")
    ):
        served[reader_id][name] = sequence
    return served


def _longest_waiting_first(taste: Taste, last_served: dict[str, int]) -> list[str]:
    return sorted(taste.interests, key=lambda name: last_served.get(name, 0))


def _featurise(rows: Sequence[Embedded], pool: Pool) -> Features:
    candidates = pool.candidates
    if not rows:
        return candidates.features.none()
    # Most votes are on papers that were sent lately, whose features the pool has.
    in_pool = [_row_in(pool, row) for row in rows]
    others = corpus_of([row for row, place in zip(rows, in_pool, strict=True) if place < 0])
    places = torch.tensor(in_pool, device=candidates.device)
    features = candidates.features[places]
    if others:
        # A pool may go by words alone while the examples have vectors.
        others = Corpus(others.documents, others.vectors[:, : len(candidates.space.mean_vector)])
        made = featurise(others, candidates.space, candidates.method, candidates.device)
        for whole, part in zip(features.parts, made.parts, strict=True):
            whole[places < 0] = part
    return features


def _row_in(pool: Pool, example: Embedded) -> int:
    """-1 unless the pool has a paper with that very text and vector."""
    row = pool.rows_by_pk.get(getattr(example, "paper_id", None) or 0, -1)
    is_same = row >= 0 and pool.papers[row].document == example.document and pool.papers[row].vector == example.vector
    return row if is_same else -1
