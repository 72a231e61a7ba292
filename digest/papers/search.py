"""Search the whole catalogue by id, title, author, words and meaning together."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db.models import Q

from digest.errors import OperatorError
from digest.interests.fields import categories_named
from digest.interests.reading import Reading
from digest.matching.wishes import queries_of, within
from digest.papers import word_index
from digest.papers.authors import looks_like_a_name, papers_bearing, papers_by
from digest.papers.catalogue import papers_in_order, week_progress
from digest.papers.embedding import process_encoder
from digest.papers.id_sets import IdSet
from digest.papers.identity import NONE_KNOWN, papers_titled
from digest.papers.meaning_index import Closeness, is_first_loading, meaning_index
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search_filters import NO_FILTERS, Filters
from digest.papers.text import clean_text
from digest.ranking.documents import title_key
from digest.ranking.encoder import is_being_loaded
from digest.sources.identifiers import keys_in
from digest.text import queries
from digest.text.queries import ANYWHERE, AllOf, Category, Part, all_words, any_category, in_words, leaves_of
from digest.text.query_language import QueryError, has_operators, parse_query
from digest.text.words import words_of

MAX_QUERY = 1_000
MAX_RESULTS = 300
# From each of the three ways of finding, this many papers are read and compared.
SHORTLIST = 150
# A query of so many words may be a title, and so may a shorter one in capitals.
WORDS_OF_A_TITLE = 4
# Below these cosines a paper is only the least unlike; set by reading results with the default model.
RELATED = 0.38
SIMILAR = 0.45
# Added to a paper's cosine for having all the words anywhere, all in its title, and those in a row.
ALL_WORDS = 0.1
IN_TITLE = 0.08
AS_PHRASE = 0.04

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Query:
    text: str

    @property
    def words(self) -> list[str]:
        return words_of(self.text)

    @property
    def is_an_id(self) -> bool:
        return bool(keys_in(self.text))

    @property
    def has_operators(self) -> bool:
        return has_operators(self.text)

    @property
    def looks_like_a_title(self) -> bool:
        text = self.text.strip('"“”')
        if self.is_an_id or has_operators(text):
            return False
        return len(text.split()) >= WORDS_OF_A_TITLE or (" " in text and text.istitle())


@dataclass(frozen=True)
class Found:
    ids: list[int]
    # Whether the query is a name, and these are the papers that bear it.
    is_author: bool = False
    # How the query was read, if it was taken for a subject.
    reading: Reading | None = None
    # The same in plain words, if it was taken for exact words; or why it could not be read as such.
    read_as: str = ""
    refusal: str = ""
    # Whether the query looks like a title, and no paper was found to have it.
    lacks_title: bool = False
    # Whether any paper bears the name, within the filters or not.
    is_known_author: bool = False


class _Hit(NamedTuple):
    """A paper that a search found. Hits sort by their age."""

    listed_on: date
    published: date
    pk: int
    title: str


def search(
    query: Query,
    exact: bool = False,
    read: Callable[[str], Reading] | None = None,
    is_subject: bool = False,
    known: Q = NONE_KNOWN,
    filters: Filters = NO_FILTERS,
) -> Found:
    """Find the papers that answer a query, best first or, in an exact search, newest first.

    Either way, a paper with that very title leads.
    `read` gives the reading of a query that is a subject, and not a name, a title or exact words.
    `known` says which unlisted papers the asker may find by their titles.
    The filters apply before any list is cut short, and do not change how the query is read.
    """
    if not query.words:
        return Found([])
    titled = papers_titled([query.text], shown_papers().only("title", "title_hash"), known)[query.text]
    found = _search(query, titled, exact, read, is_subject, filters.papers())
    is_answered = titled or is_subject or found.is_known_author
    return replace(found, lacks_title=not is_answered and query.looks_like_a_title)


def _search(
    query: Query,
    titled: Sequence[Paper],
    exact: bool,
    read: Callable[[str], Reading] | None,
    is_subject: bool,
    among: IdSet | None,
) -> Found:
    # The name before a title's colon may be a subject too.
    is_title = any(title_key(paper.title) == title_key(clean_text(query.text)) for paper in titled)
    if query.is_an_id:
        return Found([paper.pk for paper in titled])
    first = [paper.pk for paper in titled if among is None or paper.pk in among]
    if exact or query.has_operators:
        try:
            asked = read_query(query.text)
        except QueryError as error:
            return Found(first, refusal="" if is_title else str(error))
        return Found(_after(first, _exactly(asked, among)), read_as="" if is_title else in_words(asked))
    # A name has no meaning to speak of, so its papers stand alone.
    if not (titled or is_subject) and ((own := papers_by(query.text, MAX_RESULTS)) or looks_like_a_name(query.text)):
        passing = _narrowed(own, query.text, among)
        return Found([paper.pk for paper in passing], is_author=True, is_known_author=bool(own))
    in_heading = _with_all_words_in_heading(query, among)
    reading = read(query.text) if read and not is_title else None
    found = _as_read(query, reading, in_heading, among) if reading else _by_meaning_and_words(query, in_heading, among)
    return Found(_after(first, found), reading=reading)


def read_query(text: str) -> queries.Query:
    """Parse a query of exact words, and refuse a category that neither arXiv nor this site knows. Raises QueryError."""
    query = parse_query(text)
    for leaf in leaves_of(query):
        if isinstance(leaf, Category) and not (categories_named(leaf.key.rstrip("*")) or word_index.select(leaf, 1)):
            raise QueryError(f"“{leaf.code}” is no category that we know. Give a code such as cs.CL or astro-ph.")
    return query


def similar_papers(paper: Paper, count: int) -> list[Paper]:
    if is_first_loading():
        return []
    index = meaning_index()
    if paper.vector_model != index.model:
        return []
    nearest = index.near(np.frombuffer(paper.vector, "<f2")).nearest(count + 1, SIMILAR)
    return papers_in_order([pk for pk in nearest if pk != paper.pk][:count])


def _after(first: list[int], others: list[int]) -> list[int]:
    return list(dict.fromkeys(first + others))[:MAX_RESULTS]


def _narrowed(own: list[Paper], name: str, among: IdSet | None) -> list[Paper]:
    """An author's papers that pass the filters. `own` has only the newest, so older ones may pass too."""
    return own if among is None or not own else papers_bearing(name, MAX_RESULTS, among)


def _exactly(query: queries.Query, among: IdSet | None) -> list[int]:
    return [hit.pk for hit in _newest_first(word_index.select(query, MAX_RESULTS, among=among))]


def _with_all_words_in_heading(query: Query, among: IdSet | None) -> list[_Hit]:
    in_heading = all_words(query.text, (Part.TITLE, Part.AUTHORS))
    return _newest_first(word_index.select(in_heading, MAX_RESULTS, among=among))


def _newest_first(ids: Collection[int]) -> list[_Hit]:
    rows = shown_papers().filter(pk__in=ids).values_list(*_Hit._fields)
    return sorted(map(_Hit._make, rows), reverse=True)


def _as_read(typed: Query, reading: Reading, in_heading: list[_Hit], among: IdSet | None) -> list[int]:
    wanted = reading.wanted
    unwanted = queries_of(reading.without)
    if wanted.text:
        query = Query(wanted.text)
        # What has the very words that were typed stays, in case they were no slip.
        if query.words != typed.words:
            in_heading = list(dict.fromkeys(in_heading + _with_all_words_in_heading(query, among)))
        found = _by_meaning_and_words(query, in_heading, among, wanted.spelled_out)
        if unwanted or wanted.categories:
            return _answering(AllOf((within(wanted.categories),) if wanted.categories else (), unwanted), found)
        return found
    if wanted.categories:
        return _exactly(AllOf((any_category(wanted.categories),), unwanted), among)
    # It asks for nothing, so it is more likely the start of a title, such as "Not All Layers".
    return [hit.pk for hit in in_heading]


def _answering(query: queries.Query, ids: Sequence[int]) -> list[int]:
    return word_index.ids_answering(query, papers_in_order(ids))


def _by_meaning_and_words(query: Query, in_heading: list[_Hit], among: IdSet | None, meaning: str = "") -> list[int]:
    headed = {hit.pk for hit in in_heading}
    every_word = all_words(query.text, ANYWHERE)
    anywhere = word_index.select(every_word, MAX_RESULTS, among=among)
    worded = {*headed, *anywhere}
    closeness = _closeness_to(meaning or query.text, worded, among)
    others = {*sorted(anywhere, key=closeness.of)[-SHORTLIST:], *closeness.nearest(SHORTLIST, RELATED)} - headed
    words = query.words
    # The word index gave only the newest, so an older paper may have all the words too.
    if len(anywhere) == MAX_RESULTS:
        worded.update(_answering(every_word, list(others - worded)))

    def merit(hit: _Hit) -> tuple[float, _Hit]:
        return closeness.of(hit.pk) + _word_bonus(hit.title, words, hit.pk in worded), hit

    return [hit.pk for hit in sorted(in_heading + _newest_first(others), key=merit, reverse=True)]


def is_meaning_starting() -> bool:
    """Whether another thread is still loading the model or the vectors, just after a start. No page waits for that."""
    return is_being_loaded(settings.DIGEST_MODEL, settings.DIGEST_DEVICE) or is_first_loading()


def why_by_words() -> str:
    """Why meaning counts for only some papers or none just now; empty if it counts for all."""
    if is_meaning_starting():
        return "The site has just started, so these are found by words alone. In a minute, meaning counts too."
    progress = week_progress()
    return f"{progress}. The rest are found by their words." if progress.is_far_behind else ""


def _closeness_to(text: str, also: Collection[int], among: IdSet | None) -> Closeness:
    if is_meaning_starting():
        return Closeness()
    index = meaning_index()
    try:
        return index.near(process_encoder().encode([text])[0], also, among) if index.blocks else Closeness()
    except OperatorError as error:
        log.warning("Searching by words alone: %s", error)
        return Closeness()


def _word_bonus(title: str, words: list[str], has_all: bool) -> float:
    in_title = words_of(title)
    if set(words) <= set(in_title):
        return ALL_WORDS + IN_TITLE + (AS_PHRASE if " ".join(words) in " ".join(in_title) else 0)
    return ALL_WORDS if has_all else 0
