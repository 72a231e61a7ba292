"""Answer queries about the whole catalogue. The database's full-text index holds the words that PaperIndex would.

Triggers note each new or reworded paper in a table of waiting papers, and `index_next` works that off.

The index is FTS5 on SQLite and GIN on PostgreSQL, so it needs no extension or second server.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, pairwise

from django.db import connection, transaction

from digest.matching.paper_index import PaperIndex, category_keys, words_in
from digest.papers.catalogue import site_vocabulary
from digest.papers.id_sets import IdSet
from digest.papers.models import DOCUMENT_FIELDS, Paper
from digest.plumbing.jobs import Job, Queue, ShouldStop
from digest.plumbing.locks import lock
from digest.ranking.documents import Document
from digest.text.name_matching import printed_forms, typed_forms
from digest.text.queries import ANYWHERE, AllOf, AnyOf, Author, Category, Part, Query, Words, leaves_of

# No caller reads more papers than this to compare them with what was typed.
MOST_READ = 900
BATCH = 300
# PostgreSQL takes a megabyte of words for a paper. Only a list of many thousand authors is cut.
MOST_BYTES = 600_000
# All kinds of token share one index, and are told apart by how they begin. No word has an underscore.
_PREFIXES = {Part.TITLE: "t_", Part.ABSTRACT: "", Part.AUTHORS: "u_"}
_NAME, _CATEGORY, _EVERY_PAPER, _NO_PAPER = "n_", "c_", "x_every", "x_none"


def select(query: Query, limit: int, after: int = 0, among: IdSet | None = None) -> list[int]:
    """The ids above `after` of the papers that answer the query, the last stored first. Only those `among` count."""
    waiting = [pk for pk in _newest_waiting(BATCH) if pk > after and (among is None or pk in among)]
    # The index only narrows down who may bear a name.
    has_names = any(isinstance(leaf, Author) for leaf in leaves_of(query))
    indexed = _indexed(query, max(limit, MOST_READ) if has_names else limit, after, among, is_rare=has_names)
    found: list[int] = []
    ids = sorted(set(indexed).difference(waiting), reverse=True)
    for batch in (ids[start : start + BATCH] for start in range(0, len(ids), BATCH)):
        if len(found) < limit:
            found += ids_answering(query, _texts(batch)) if has_names else batch
    return sorted([*found, *ids_answering(query, _texts(waiting))], reverse=True)[:limit]


def with_all(phrases: Sequence[str], limit: int, in_heading: bool = False) -> list[int]:
    """The ids of the papers stored last that have every phrase. A heading is title and authors."""
    parts = (Part.TITLE, Part.AUTHORS) if in_heading else ANYWHERE
    return select(AllOf(tuple(Words(phrase.rstrip("*"), parts) for phrase in phrases)), limit) if phrases else []


def index_of(papers: Sequence[Paper]) -> PaperIndex:
    """An index of these papers in memory, which knows how common each name is in the catalogue."""
    return PaperIndex([paper.document for paper in papers], site_vocabulary().name_counts)


def ids_answering(query: Query, papers: Sequence[Paper]) -> list[int]:
    return [paper.pk for paper in compress(papers, index_of(papers).select(query))] if papers else []


def count_waiting() -> int:
    return _ids("SELECT count(*) FROM papers_words_waiting", [])[0]


@transaction.atomic
def index_next(with_both_titles: bool = True) -> bool:
    """Index the newest waiting papers, and return whether there were any. The caller holds the catalogue's lock."""
    ids = _newest_waiting(2 * BATCH)
    if not ids:
        return False
    is_postgresql = connection.vendor == "postgresql"
    key = "paper_id" if is_postgresql else "rowid"
    as_text = _tsvector if is_postgresql else " ".join
    rows = [(paper.pk, as_text(_tokens_of(paper.document))) for paper in _texts(ids, with_both_titles)]
    listed = ", ".join(map(str, ids))
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM papers_words_waiting WHERE paper_id IN ({listed})")
        cursor.execute(f"DELETE FROM papers_words WHERE {key} IN ({listed})")
        cursor.executemany(f"INSERT INTO papers_words ({key}, words) VALUES (%s, %s)", rows)
    return True


def index_newest(most: int = 30_000) -> None:
    """Index up to about `most` waiting papers at once, after an upgrade or a restore.

    The schedule does the older ones.
    """
    # A migration calls this before the table has its later columns.
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, Paper._meta.db_table)
    has_published_titles = any(column.name == "published_title" for column in columns)
    for _ in range(0, most, 2 * BATCH):
        if not index_next(has_published_titles):
            return


def _newest_waiting(count: int) -> list[int]:
    return _ids("SELECT paper_id FROM papers_words_waiting ORDER BY paper_id DESC LIMIT %s", [count])


def _texts(ids: Sequence[int], with_both_titles: bool = True) -> list[Paper]:
    """Those of the papers that are listed. No words find the others. One that was retitled has both its titles."""
    of_titles = ("title_hash", "published_title", "published_title_hash") if with_both_titles else ()
    papers = list(Paper.objects.filter(pk__in=ids).only("listed_on", *DOCUMENT_FIELDS, *of_titles).order_by("pk"))
    for paper in papers:
        if with_both_titles and paper.is_retitled:
            paper.title = f"{paper.title}. {paper.published_title}"
    return [paper for paper in papers if paper.is_listed]


def _tokens_of(document: Document) -> list[str]:
    words = {part: [prefix + word for word in words_in(document, part)] for part, prefix in _PREFIXES.items()}
    forms = (form for name in document.authors for form in printed_forms(name, document.family_names))
    tokens = [
        _EVERY_PAPER,
        *(_token(_CATEGORY, key) for key in sorted(category_keys(document))),
        *words[Part.TITLE],
        *words[Part.ABSTRACT],
        *words[Part.AUTHORS],
        *dict.fromkeys(_token(_NAME, key) for form in forms for key in form.keys_filed_under),
    ]
    sizes = accumulate(len(token.encode()) + 6 for token in tokens)
    return [token for token, size in zip(tokens, sizes, strict=True) if size <= MOST_BYTES]


def _token(prefix: str, key: str) -> str:
    return prefix + re.sub(r"\W", "_", key[:100])


def _tsvector(tokens: list[str]) -> str:
    places = defaultdict(list)
    for place, token in enumerate(tokens, 1):
        places[token].append(str(place))
    return " ".join([*(f"'{token}':{','.join(own)}" for token, own in places.items()), *set(_pairs(tokens))])


def _pairs(tokens: Sequence[str]) -> Iterator[str]:
    """A hashed token for each pair of neighbouring words.

    PostgreSQL's index knows no positions. Without these, a phrase of common words would have every paper read.
    """
    for first, second in pairwise(tokens):
        if "_" not in first + second and not second.endswith("*"):
            yield f"p_{zlib.crc32(f'{first} {second}'.encode()) & 0xFFFF:x}"


def _indexed(query: Query, limit: int, after: int, among: IdSet | None, is_rare: bool) -> list[int]:
    wanted, values = _wanted_ids(after, among)
    if connection.vendor == "postgresql":
        found = f"SELECT paper_id FROM papers_words WHERE {wanted} AND words @@ %s::tsquery"
        # The planner takes a name's many keys for common words, and would read every paper, newest first.
        sql = f"WITH found AS {'' if is_rare else 'NOT'} MATERIALIZED ({found}) SELECT * FROM found ORDER BY 1 DESC"
    else:
        sql = f"SELECT rowid FROM papers_words WHERE {wanted} AND papers_words MATCH %s ORDER BY rowid DESC"
    return _ids(f"{sql} LIMIT %s", [*values, _written(query), limit])


def _wanted_ids(after: int, among: IdSet | None) -> tuple[str, list[int | bytes]]:
    """The condition on a paper's id, with its values. A set is sent as its bytes, so testing an id reads no table."""
    is_postgresql = connection.vendor == "postgresql"
    key = "paper_id" if is_postgresql else "rowid"
    if among is None:
        return f"{key} > %s", [after]
    is_marked = (
        "substring(%s FROM (paper_id - %s + 1)::int FOR 1) <> '\\x00'"
        if is_postgresql
        else "substr(%s, rowid - %s + 1, 1) <> x'00'"
    )
    values: list[int | bytes] = [max(after, among.first), among.last, among.marks.tobytes(), among.first]
    return f"{key} > %s AND {key} < %s AND {is_marked}", values


def _written(query: Query, is_wanted: bool = True) -> str:
    """The query in the database's own language. For names, it finds more papers than it should, and never fewer."""
    both, either, but_not = (" & ", " | ", " & !") if connection.vendor == "postgresql" else (" AND ", " OR ", " NOT ")
    match query:
        case Words():
            runs = [[_PREFIXES[part] + word for word in words] for part in query.parts for words in query.spellings]
            alternatives = list(map(_phrase, runs))
        case Category():
            alternatives = [_phrase([_token(_CATEGORY, query.key.rstrip("*"))])]
        case Author():
            keys = {key for form in typed_forms(query.name) for key in form.keys_asked_for} if is_wanted else set()
            alternatives = [_phrase([_token(_NAME, key)]) for key in sorted(keys)]
        case AnyOf():
            alternatives = [_written(one, is_wanted) for one in query.queries]
        case AllOf():
            wanted = both.join(_written(one, is_wanted) for one in query.queries) or _phrase([_EVERY_PAPER])
            unwanted = but_not + _written(AnyOf(query.without), not is_wanted) if query.without else ""
            alternatives = [wanted + unwanted]
    return f"({either.join(alternatives) or _phrase([_NO_PAPER])})"


def _phrase(tokens: Sequence[str]) -> str:
    """The index's query for these tokens in a row.

    They hold no quotation marks, and only the last may end in a star.
    """
    is_open = tokens[-1].endswith("*")
    if connection.vendor != "postgresql":
        return f'"{" ".join(tokens).rstrip("*")}"{" *" * is_open}'
    in_a_row = " <-> ".join(f"'{token.rstrip('*')}'" for token in tokens) + ":*" * is_open
    return " & ".join([in_a_row, *_pairs(tokens)])


def _ids(sql: str, values: Sequence[str | int | bytes]) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return [pk for (pk,) in cursor.fetchall()]


def _index_batch(_: ShouldStop) -> bool:
    with lock("catalogue"):
        return index_next()


INDEXING = Job(name="indexing papers for search", queue=Queue.RANK, due=lambda: _newest_waiting(1), run=_index_batch)
