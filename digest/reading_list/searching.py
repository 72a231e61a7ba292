"""Search a reader's list, in the site's one query language.

The catalogue's index lacks notes, venues and the papers from outside, so an entry is searched by its own folded words.
They are stored for a long list, and cut afresh for an entry that has none stored. So storing them changes only speed.
"""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import compress
from os.path import commonprefix
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from digest.feedback.models import Vote
from digest.matching.paper_index import GAP, PaperIndex, category_keys, words_in
from digest.papers.catalogue import site_vocabulary
from digest.papers.models import Paper
from digest.papers.search import read_query
from digest.plumbing.long_lists import among_numbers, numbers_in
from digest.ranking.documents import Document
from digest.reading_list.entries import Entry, Row, entries_of
from digest.reading_list.models import EntryWords, Saved, SavedWords, VoteWords
from digest.text.name_matching import printed_forms, typed_forms
from digest.text.queries import AllOf, AnyOf, Author, Category, Part, Query, Words, all_words
from digest.text.query_language import QueryError, has_operators
from digest.text.words import words_of

MAX_SEARCH = 300
AT_ONCE = 500
SHORTEST_PART = 4
_RAREST_FIRST = "zqjxkwybvgfhpumdclrsnoiate_ "
# A query asks for the authors' part only when it asks for words anywhere.
_COLUMNS = {Part.TITLE: "title", Part.ABSTRACT: "abstract", Part.AUTHORS: "rest"}
# Whether a column has any of some texts.
_Has = Callable[[str, Sequence[str]], Any]


def read_search(text: str) -> Query:
    """Raises ValidationError. Text that is no query, and is not meant as one, asks for all its words."""
    if len(text) > MAX_SEARCH:
        raise ValidationError(f"A search of your papers may have {MAX_SEARCH} characters, and has {len(text):,}.")
    try:
        return read_query(text)
    except QueryError as error:
        if has_operators(text) or not words_of(text):
            raise ValidationError(str(error)) from error
        return all_words(text)


def saves_answering(query: Query, saves: QuerySet[Saved]) -> set[int]:
    return _found(query, saves, SavedWords.objects.filter(note=F("saved__note")), lambda pk: Row(None, pk))


def votes_answering(query: Query, votes: QuerySet[Vote]) -> set[int]:
    return _found(query, votes, VoteWords.objects.all(), lambda pk: Row(pk, None))


def cut_words(rows: Sequence[Row]) -> list[EntryWords]:
    """The words of these entries, unsaved."""
    batches = (entries_of(rows[start : start + AT_ONCE]) for start in range(0, len(rows), AT_ONCE))
    return [_words_of(entry) for batch in batches for entry in batch]


def _words_of(entry: Entry) -> EntryWords:
    document = entry.paper.document
    words = SavedWords(saved=entry.saved, note=entry.note) if entry.saved else VoteWords(vote=entry.vote)
    forms = (form for name in document.authors for form in printed_forms(name, document.family_names))
    names = dict.fromkeys(_key("n", key) for form in forms for key in form.keys_filed_under)
    words.title = _joined(words_in(document, Part.TITLE))
    words.abstract = _joined(words_in(document, Part.ABSTRACT))
    paper = entry.paper
    year = paper.published.year if isinstance(paper, Paper) else paper.year
    others = (word for text in (paper.venue, str(year or ""), paper.key, entry.note) for word in (*words_of(text), GAP))
    words.rest = _joined([*words_in(document, Part.AUTHORS), *others])
    words.keys = _joined([*(_key("c", key) for key in category_keys(document)), *names])
    words.names = [list(document.authors), list(document.family_names)]
    return words


def _found(query: Query, owners: QuerySet[Any], stored: QuerySet[Any], row_of: Callable[[int], Row]) -> set[int]:
    ids = np.sort(numbers_in(owners, "pk"))
    # PostgreSQL would look up a list's ids one by one, and SQLite would work out a subquery again for each use.
    own = owners.values("pk") if connection.vendor == "postgresql" else among_numbers(ids.tolist())
    stored = stored.filter(pk__in=own)
    waiting = np.setdiff1d(ids, numbers_in(stored, "pk"), assume_unique=True).tolist()
    found = _among_cut(query, cut_words(list(map(row_of, waiting)))) if waiting else set()
    return found | _among_stored(query, stored) if len(waiting) < len(ids) else found


def _among_stored(query: Query, stored: QuerySet[Any]) -> set[int]:
    def has(column: str, texts: Sequence[str]) -> Q:
        exactly = reduce(operator.or_, (Q(GreaterThan(StrIndex(column, Value(text)), 0)) for text in texts))
        return Q(**{f"{column}__contains": _quickest_part(texts)}) & exactly

    def is_by(author: Author) -> Q:
        # The keys only narrow down who may bear the name.
        of_forms = {tuple(form.keys_asked_for) for form in typed_forms(author.name)}
        has_keys = (has("keys", [_joined([_key("n", key)]) for key in keys]) for keys in of_forms)
        possible = stored.filter(reduce(operator.or_, has_keys, Q(pk__in=[])))
        names = dict(possible.values_list("pk", "names"))
        return Q(pk__in=among_numbers(compress(names, _bearing(author, names.values()))))

    return set(numbers_in(stored.filter(_answer(query, has, is_by, Q(pk__in=[]))), "pk").tolist())


def _among_cut(query: Query, cut: Sequence[EntryWords]) -> set[int]:
    def has(column: str, texts: Sequence[str]) -> Any:
        return np.array([any(text in getattr(words, column) for text in texts) for words in cut], bool)

    def is_by(author: Author) -> Any:
        return _bearing(author, [words.names for words in cut])

    return {words.pk for words in compress(cut, _answer(query, has, is_by, np.zeros(len(cut), bool)))}


def _answer(query: Query, has: _Has, is_by: Callable[[Author], Any], nothing: Any) -> Any:
    """The query as a condition for the database or as a mask, whichever `has`, `is_by` and `nothing` are."""
    match query:
        case Words():
            spellings = list(map(_sought, query.spellings))
            choices = [has(_COLUMNS[part], spellings) for part in query.parts if spellings]
        case Category():
            choices = [has("keys", [_joined([_key("c", query.key.rstrip("*"))])])]
        case Author():
            choices = [is_by(query)]
        case AnyOf():
            choices = [_answer(one, has, is_by, nothing) for one in query.queries]
        case AllOf():
            wanted = [_answer(one, has, is_by, nothing) for one in query.queries]
            choices = [reduce(operator.and_, [*wanted, ~_answer(AnyOf(query.without), has, is_by, nothing)])]
    return reduce(operator.or_, choices, nothing)


def _bearing(author: Author, names: Iterable[Any]) -> Any:
    documents = [Document("", authors=authors, family_names=family_names) for authors, family_names in names]
    return PaperIndex(documents, site_vocabulary().name_counts).select(author) if documents else np.zeros(0, bool)


def _quickest_part(texts: Sequence[str]) -> str:
    """A part of all the texts that begins with a rare letter. SQLite skips to that far faster than it reads."""
    shared = commonprefix(list(texts))  # noqa: RUF071
    starts = range(max(len(shared) - SHORTEST_PART, 0) + 1)
    return shared[min(starts, key=lambda start: _RAREST_FIRST.find(shared[start : start + 1])) :]


def _joined(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def _sought(words: Sequence[str]) -> str:
    """A last word that ends in a star may go on in any way."""
    return _joined(words).removesuffix("* ")


def _key(kind: str, key: str) -> str:
    return f"{kind}_" + re.sub(r"\W", "_", key)
