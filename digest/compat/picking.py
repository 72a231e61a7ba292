"""The released steps of picking, which `digest.recommend.recommend` now takes by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import numpy as np
import torch

from accounts.models import Subscriber, Topic
from digest import recommend
from digest.compat.filing import home_categories
from digest.compat.indexes import AuthorIndex, MentionIndex, Work
from digest.editions.picking import Picked, as_picks, picks_for
from digest.feedback.followed_authors import person_of
from digest.feedback.models import Followed, Phrase
from digest.matching.wishes import Wish, wish_for_subject
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.papers.embedding import corpus_of
from digest.papers.models import Embedded, Paper
from digest.picking.picker import Picker
from digest.ranking.batch_ranker import Ranker
from digest.ranking.candidates import Candidates
from digest.ranking.packed_readers import ReaderRows, pack
from digest.recommend import pool_cache
from digest.recommend.picker_input import picker_for
from digest.recommend.pool import SitePool
from digest.recommend.readings import site_parser
from digest.recommend.recommendations import recommend_from
from digest.recommend.tastes import StoredTaste, TasteBatch, Votes, tastes_of
from digest.recommend.wish_lists import WishList, wish_lists
from digest.told.record import told_to


class Pool(SitePool):
    def __init__(
        self, papers: Sequence[Paper], candidates: Candidates, first_day: date, built_on: date, fingerprint: str
    ) -> None:
        super().__init__(papers, candidates.space, site_parser(), first_day, fingerprint)
        self.candidates = candidates
        self.built_on = built_on

    @cached_property
    def authors(self) -> AuthorIndex:
        return AuthorIndex([Work(paper.authors, paper.categories) for paper in self.papers], self.candidates.features)

    @cached_property
    def mutes(self) -> MentionIndex:
        return MentionIndex(self.corpus.documents)

    @property
    def categories(self) -> MentionIndex:
        return self.mutes


def current_pool(first_day: date) -> Pool:
    held = pool_cache.current_pool(first_day)
    pool = Pool(held.papers, held.candidates, held.first_day, held.built_on, held.fingerprint)
    pool.matcher, pool.days, pool.trend = held.matcher, held.days, held.trend
    return pool


@dataclass
class Taste:
    # By the name that the reader knows it by, a row of the library.
    interests: dict[str, int] = field(default_factory=dict)
    votes: Votes = field(default_factory=list)
    follows: list[Followed] = field(default_factory=list)
    known_papers: set[int] = field(default_factory=set)
    known_titles: set[str] = field(default_factory=set)


@dataclass
class Tastes:
    by_reader: dict[int, Taste]
    library: list[Embedded] = field(default_factory=list)
    homes: dict[int, tuple[str, ...]] = field(default_factory=dict)
    # The wish that each interest among the library's rows stands for.
    wishes: dict[int, Wish] = field(default_factory=dict)


def load_tastes(readers: Sequence[Subscriber]) -> Tastes:
    tastes = _by_reader(readers, tastes_of(recommend.reader_profiles(readers, [date.min] * len(readers))))
    sent = told_to(tastes.by_reader, recent_papers(LONGEST_LOOK_BACK))
    for reader_id, taste in tastes.by_reader.items():
        taste.known_papers |= sent[reader_id]
    return tastes


def visitor_tastes(visitor: Subscriber, topics: Sequence[Topic]) -> Tastes:
    return _by_reader([visitor], tastes_of([recommend.visitor_profile(visitor, topics)]))


def pick_from(
    pool: SitePool, tastes: Tastes, readers: Sequence[Subscriber], first_days: Sequence[date]
) -> dict[int, Picked]:
    profiles = recommend.reader_profiles(readers, first_days)
    found = recommend_from(pool, _as_batch(tastes, readers, profiles), profiles)
    return {reader.pk: as_picks(own) for reader, own in zip(readers, found, strict=True)}


def pick_for(readers: Sequence[Subscriber], first_days: Sequence[date]) -> dict[int, Picked]:
    picked = picks_for(recommend.reader_profiles(readers, first_days))
    return {reader.pk: own for reader, own in zip(readers, picked, strict=True)}


def profiles_of(
    pool: SitePool, tastes: Tastes, readers: Sequence[Subscriber], first_days: Sequence[date]
) -> tuple[list[ReaderRows], dict[int, dict[int, str]]]:
    profiles = recommend.reader_profiles(readers, first_days)
    batch = _as_batch(tastes, readers, profiles)
    picker = picker_for(pool, batch, profiles)
    rows = [
        replace(own, interests=list(tastes.by_reader[reader.pk].interests.values()))
        for reader, own in zip(readers, picker.reader_rows(), strict=True)
    ]
    followed = ({row: wish.name for row, wish in picker.followed(taste).items()} for taste in picker.tastes)
    return rows, {reader.pk: own for reader, own in zip(readers, followed, strict=True)}


def ranker_for(pool: SitePool, tastes: Tastes, profiles: Sequence[ReaderRows]) -> Ranker:
    rows = sorted({row for profile in profiles for row in profile.interests})
    matches = {}
    for row, found in zip(rows, pool.matcher.matches([_wish_at(tastes, row) for row in rows]), strict=True):
        strengths = np.zeros(len(pool.papers), np.float16)
        strengths[found.papers] = found.strengths
        matches[row] = torch.from_numpy(strengths)
    plain = Picker(pool, [], corpus_of(tastes.library)).voted_features()
    return Ranker(pool.candidates, plain, pack(profiles, pool.matcher.device), matches)


def _by_reader(readers: Sequence[Subscriber], batch: TasteBatch) -> Tastes:
    tastes = Tastes({}, batch.voted)
    for reader, stored in zip(readers, batch.tastes, strict=True):
        taste = tastes.by_reader[reader.pk] = Taste({}, stored.votes, [], stored.known_papers, stored.known_titles)
        for row, wish in stored.wish_list.ranked:
            if not wish.example:
                taste.follows.append(row)
                continue
            place = taste.interests[wish.name] = len(tastes.library)
            tastes.wishes[place] = wish
            vector = np.asarray(wish.vector, "<f2").tobytes()
            example = Phrase(title=wish.name, read_as=wish.example.title, abstract=wish.example.abstract, vector=vector)
            tastes.library.append(example)
            if row.topic:
                tastes.homes[place] = home_categories(row.topic)
    return tastes


def _wish_at(tastes: Tastes, row: int) -> Wish:
    """The wish for a row of the library, made now if it has none.

    A program may have put a text of its own into the library.
    """
    if row not in tastes.wishes:
        text = tastes.library[row]
        tastes.wishes[row] = wish_for_subject(text.title, *site_parser().read([text.title]))
        tastes.wishes[row].vector = corpus_of([text]).vectors[0]
    return tastes.wishes[row]


def _as_batch(tastes: Tastes, readers: Sequence[Subscriber], profiles: Sequence[recommend.Profile]) -> TasteBatch:
    stored = []
    for reader, listed in zip(readers, wish_lists(profiles), strict=True):
        taste = tastes.by_reader[reader.pk]
        interests = [(Followed(is_every=False), _wish_at(tastes, row)) for row in taste.interests.values()]
        authors = [(row, Wish(row.text, author=row.text, person=person_of(row))) for row in taste.follows]
        own = WishList(interests + authors, listed.mutes, listed.exclusions)
        stored.append(StoredTaste(own, taste.votes, taste.known_papers, taste.known_titles))
    return TasteBatch(stored, tastes.library)
