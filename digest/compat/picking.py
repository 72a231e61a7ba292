"""The released steps of picking, which `digest.recommend.recommend` now takes by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from accounts.models import Subscriber, Topic
from digest import recommend
from digest.editions.picking import Picked, as_picks
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.papers.models import Embedded
from digest.papers.topic_index import home_categories
from digest.ranking.batch_ranker import Ranker
from digest.ranking.packed_readers import ReaderRows
from digest.recommend.eligibility import sent_to
from digest.recommend.pool import Pool
from digest.recommend.ranker_input import Followed, build_ranker, followed_papers, reader_rows
from digest.recommend.recommendations import recommend_from
from digest.recommend.subjects import Subject
from digest.recommend.tastes import Taste, TasteBatch, tastes_of


@dataclass
class Tastes:
    by_reader: dict[int, Taste]
    library: list[Embedded] = field(default_factory=list)
    homes: dict[int, tuple[str, ...]] = field(default_factory=dict)
    subjects: dict[int, Subject] = field(default_factory=dict)


def load_tastes(readers: Sequence[Subscriber]) -> Tastes:
    tastes = _by_reader(readers, tastes_of(recommend.reader_profiles(readers, [date.min] * len(readers))))
    sent = sent_to(tastes.by_reader, recent_papers(LONGEST_LOOK_BACK))
    for reader_id, taste in tastes.by_reader.items():
        taste.known_papers |= sent[reader_id]
    return tastes


def visitor_tastes(visitor: Subscriber, topics: Sequence[Topic]) -> Tastes:
    return _by_reader([visitor], tastes_of([recommend.visitor_profile(visitor, topics)]))


def pick_from(
    pool: Pool, tastes: Tastes, readers: Sequence[Subscriber], first_days: Sequence[date]
) -> dict[int, Picked]:
    found = recommend_from(pool, _as_batch(tastes, readers), recommend.reader_profiles(readers, first_days))
    return {reader.pk: as_picks(own) for reader, own in zip(readers, found, strict=True)}


def profiles_of(
    pool: Pool, tastes: Tastes, readers: Sequence[Subscriber], first_days: Sequence[date]
) -> tuple[list[ReaderRows], dict[int, Followed]]:
    own = _as_batch(tastes, readers).tastes
    followed = followed_papers(pool, own)
    rows = reader_rows(pool, recommend.reader_profiles(readers, first_days), own, followed)
    return rows, {reader.pk: papers for reader, papers in zip(readers, followed, strict=True)}


def ranker_for(pool: Pool, tastes: Tastes, profiles: Sequence[ReaderRows]) -> Ranker:
    return build_ranker(pool, _as_batch(tastes, []), profiles)


def _by_reader(readers: Sequence[Subscriber], batch: TasteBatch) -> Tastes:
    by_reader = {reader.pk: taste for reader, taste in zip(readers, batch.tastes, strict=True)}
    homes = {row: home_categories(subject.topic) for row, subject in batch.subjects.items() if subject.topic}
    return Tastes(by_reader, batch.examples, homes, batch.subjects)


def _as_batch(tastes: Tastes, readers: Sequence[Subscriber]) -> TasteBatch:
    return TasteBatch([tastes.by_reader[reader.pk] for reader in readers], tastes.library, tastes.subjects)
