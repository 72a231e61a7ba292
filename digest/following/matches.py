"""What the rows of a reader's list have matched lately, by the matcher that makes their digests."""

import sys
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone

from accounts.models import Subscriber
from accounts.validation import with_interests
from digest.feedback.models import Followed
from digest.interests.describing import describe, remarks_on
from digest.interests.fields import describe_categories
from digest.interests.reading import Reading, Term
from digest.matching.authorship import papers_of
from digest.matching.paper_index import PaperIndex
from digest.matching.wishes import Wish
from digest.papers import word_index
from digest.papers.catalogue import (
    LONGEST_LOOK_BACK,
    WEEK,
    has_quiet_weeks,
    papers_in_order,
    recent_papers,
    site_vocabulary,
)
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.pubmed_access import may_readers_query
from digest.ranking.encoder import WORDS_ALONE
from digest.recommend import Profile, reader_profiles
from digest.recommend.never_shown import answer_any
from digest.recommend.own_papers import rows_written_for
from digest.recommend.pool_cache import NothingToPickError, can_preview, can_recommend, current_pool, pool_in_hand
from digest.recommend.readings import InterestParser
from digest.recommend.wish_lists import WishList, embed_wishes, wish_lists
from digest.sources.remarks import is_front_matter
from digest.text.queries import AllOf, AnyOf, Author, Query, in_words
from digest.text.query_language import has_operators
from digest.watches.matching import matching_rows
from digest.watches.models import Catch

if TYPE_CHECKING:
    from digest.recommend.pool import SitePool

# A pool of so many papers is built in a few seconds.
QUICK_TO_READ = 6_000


@dataclass(frozen=True)
class Matched:
    row: Followed
    wish: Wish
    # The strongest match first. None while that cannot be told.
    paper_ids: list[int] | None

    @property
    def read_as(self) -> str:
        """How the row's text is read, where that says more than the text does."""
        if self.row.kind == Followed.Kind.PUBMED:
            return f"PubMed reads it as: {(self.row.trial or self.row.progress).reading or 'nothing to search for'}"
        if self.wish.reading:
            text = " · ".join(describe(self.wish.reading))
            return "" if text.casefold() == f"read as: {self.row.text}".casefold() else text
        return f"Read as: {in_words(self.wish.certain)}" if self.row.kind == Followed.Kind.SEARCH else ""

    @property
    def remarks(self) -> list[str]:
        if self.row.kind == Followed.Kind.PUBMED:
            return list((self.row.trial or self.row.progress).remarks)
        if self.row.collection and not (self.wish.collected or self.row.collection.collected.exists()):
            return ["The collection is empty, so it matches nothing until you put a paper in it."]
        return remarks_about(self.wish.reading) if self.wish.reading else []

    @property
    def trouble(self) -> str:
        """Why a PubMed query brings no papers just now, if that is so."""
        if self.row.kind != Followed.Kind.PUBMED:
            return ""
        return self.row.progress.trouble if may_readers_query() else "This site no longer asks PubMed for readers."

    def without_as_read(self, parser: InterestParser) -> list[tuple[str, str]]:
        """Each entry of the row's "without" that is read as more than its text says, with that reading."""
        read = ((entry, unwanted_in_words(parser.unwanted(entry).without[0])) for entry in self.row.without)
        return [(entry, words) for entry, words in read if words.casefold() != entry.casefold()]


@dataclass(frozen=True)
class LeftOut:
    """An entry of "Never show me", with how it is read and how many papers it rules out."""

    text: str
    reading: Reading
    # How many of the papers it rules out.
    count: int | None


def remarks_about(reading: Reading) -> list[str]:
    return remarks_on(reading, can_translate=settings.DIGEST_MULTILINGUAL_MODEL != WORDS_ALONE)


def unwanted_in_words(term: Term) -> str:
    if has_operators(term.text):
        return in_words(term.mentions)
    field = describe_categories(term.categories) if term.categories else ""
    return f"{term.spelled_out}{field and f', in {field}'}" if term.text else f"the field {field}"


def list_with_matches(
    reader: Subscriber, period: timedelta | None, parser: InterestParser | None = None
) -> tuple[list[Matched], list[LeftOut]]:
    """The reader's rows and the entries of their "Never show me", with that period's papers, if one is given."""
    [own] = wish_lists(reader_profiles([reader], [date.min]), parser)
    return _matched(Profile(reader_id=reader.pk), own, own.rows, period, are_kept=True), _left_out(
        own.mutes | own.exclusions, period
    )


def typed_with_matches(
    profile: Profile, texts: Sequence[str], without: Sequence[str], period: timedelta
) -> dict[str, Matched | LeftOut]:
    """Typed rows with that period's papers, by their texts, as if they were on the profile's list. Stores nothing."""
    rows = [Followed(kind=Followed.Kind.INTEREST, text=text, without=list(without)) for text in texts]
    interests = with_interests(list(texts), profile.interests)
    [own] = wish_lists([replace(profile, interests=interests, more_rows=rows)])
    subjects = [(row, wish) for row in rows if (wish := own.wish_for(row.key))]
    exclusions = {text: reading for text, reading in own.exclusions.items() if text in texts}
    found: dict[str, Matched | LeftOut] = {one.text: one for one in _left_out(exclusions, period)}
    return found | {one.row.text: one for one in _matched(profile, own, subjects, period, are_kept=False)}


def _left_out(entries: dict[str, Reading], period: timedelta | None) -> list[LeftOut]:
    counts: Sequence[int | None] = [None] * len(entries)
    if entries and period and (pool := _pool_for(period)):
        is_in_period = pool.listed_since(_first_day(period))
        queries = (AnyOf(tuple(term.mentions for term in reading.without)) for reading in entries.values())
        counts = [int((pool.matcher.index.select(query) & is_in_period).sum()) for query in queries]
    return [LeftOut(*entry, count) for entry, count in zip(entries.items(), counts, strict=True)]


def rows_with_matches(reader: Subscriber, rows: Sequence[Followed], period: timedelta | None) -> list[Matched]:
    """These rows with that period's papers, if one is given, as if they were on the reader's list.

    They may be unsaved.
    """
    return _matched(Profile(reader_id=reader.pk), *_as_if_listed(reader, rows), period, are_kept=False)


def rows_for(reader: Subscriber, paper: Paper) -> tuple[list[Followed], list[Followed]]:
    """The reader's rows that the paper matches, and those that it would match but for their "without"."""
    try:
        is_recent = paper.listed_on >= _first_day(LONGEST_LOOK_BACK)
        pool = current_pool(paper.listed_on) if is_recent and can_recommend() else None
    except NothingToPickError:
        pool = None
    if pool is None or (place := pool.rows_by_pk.get(paper.pk)) is None:
        return [], []
    [own] = wish_lists(reader_profiles([reader], [date.min]))
    embed_wishes(own.rows, {wish for _, wish in own.rows})
    wishes = [wish for _, wish in own.rows]
    found = pool.matcher.matches([*wishes, *(replace(wish, without=()) for wish in wishes)])
    matching, but_for_without = [], []
    for (row, wish), as_it_is, bare in zip(own.rows, found, found[len(wishes) :], strict=False):
        if place in as_it_is.papers:
            matching.append(row)
        elif place in bare.papers and pool.matcher.index.select(AnyOf(wish.without))[place]:
            but_for_without.append(row)
    return matching, but_for_without


def try_rows(reader: Subscriber, rows: Sequence[Followed]) -> tuple[list[Matched], timedelta]:
    """All that the rows would have matched, and in how long: four weeks, or one if four would keep a page waiting."""
    own, wishes = _as_if_listed(reader, rows)
    if not any(wish.subject or wish.draft or row.collection_id or row.is_asked_for for row, wish in wishes):
        return [Matched(row, wish, _from_the_catalogue(wish, own.never)) for row, wish in wishes], LONGEST_LOOK_BACK
    is_quick = rows[0].is_every and recent_papers(LONGEST_LOOK_BACK).count() <= QUICK_TO_READ
    period = LONGEST_LOOK_BACK if is_quick else WEEK
    return _matched(Profile(reader_id=reader.pk), own, wishes, period, are_kept=False), period


def _from_the_catalogue(wish: Wish, never: tuple[Query, ...]) -> list[int]:
    """Four weeks' matches of a wish that needs no meaning. The database's index finds them without a pool."""
    recent = recent_papers(LONGEST_LOOK_BACK).filter(is_withdrawn=False).exclude(pk__in=hidden_ids())
    shown = list(recent.order_by("-listed_on", "-pk").values_list("pk", "title", "key"))
    if not shown:
        return []
    query = AllOf((Author(wish.author) if wish.author else wish.certain,), wish.without + never)
    found = set(word_index.select(query, sys.maxsize, after=min(shown)[0] - 1))
    doubtful = [pk for pk, title, key in shown if pk in found and is_front_matter(title, key)]
    found -= {paper.pk for paper in papers_in_order(doubtful) if paper.is_front_matter}
    ids = [pk for pk, _, _ in shown if pk in found]
    if not wish.person:
        return ids
    papers = papers_in_order(ids)
    index = PaperIndex([paper.document for paper in papers], site_vocabulary().name_counts)
    return [papers[row].pk for row in sorted(papers_of(index, wish.author, wish.person))]


def _as_if_listed(reader: Subscriber, rows: Sequence[Followed]) -> tuple[WishList, list[tuple[Followed, Wish]]]:
    [profile] = reader_profiles([reader], [date.min])
    # Without a column, only a row that asks for every match is listed.
    listed = list(map(_asking_for_every, rows))
    [own] = wish_lists([replace(profile, more_rows=listed)])
    return own, [(row, own.wish_for(one.key) or Wish(row.label)) for row, one in zip(rows, listed, strict=True)]


def _asking_for_every(row: Followed) -> Followed:
    twin = copy(row)
    twin.is_every = True
    return twin


def _matched(
    profile: Profile, own: WishList, rows: Sequence[tuple[Followed, Wish]], period: timedelta | None, are_kept: bool
) -> list[Matched]:
    pool = _pool_for(period) if period else None
    if not (period and (pool or (has_quiet_weeks() and can_preview()))):
        return [Matched(row, wish, None) for row, wish in rows]
    embed_wishes(rows, {wish for _, wish in rows if are_kept})
    found: list[list[int]] = [[] for _ in rows]
    if pool:
        is_shown = pool.listed_since(_first_day(period))
        is_shown[list(pool.rows_of(hidden_ids()) | rows_written_for(profile, pool))] = False
        matches = matching_rows(pool, [(wish, own.never) for _, wish in rows])
        found = [pool.paper_ids[papers[is_shown[papers]]].tolist() for papers in matches]
    return [
        Matched(row, wish, _caught(row, (*own.never, *wish.without), period) if row.is_asked_for else ids)
        for (row, wish), ids in zip(rows, found, strict=True)
    ]


def _caught(row: Followed, unwanted: Sequence[Query], period: timedelta) -> list[int] | None:
    if not row.pk:
        return None
    catches = Catch.objects.filter(watch=row.pk, caught_at__gte=timezone.now() - period).order_by("-pk")
    ids = list(catches.exclude(paper__in=hidden_ids()).values_list("paper", flat=True))
    return [pk for pk, is_out in zip(ids, answer_any([(pk, unwanted) for pk in ids]), strict=True) if not is_out]


def _pool_for(period: timedelta) -> "SitePool | None":
    try:
        return pool_in_hand(_first_day(period)) if can_preview() else None
    except NothingToPickError:
        return None


def _first_day(period: timedelta) -> date:
    return (timezone.now() - period).date()
