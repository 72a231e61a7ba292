"""Find papers by their exact words, in the database's own full-text index. Triggers keep it up to date."""

import re
from collections.abc import Sequence

from django.db import connection

from digest.ranking.documents import PLAIN_LETTERS

# No caller reads more papers than this to compare them with what was typed.
MOST_READ = 900
LATEST = 20_000


def with_all(phrases: Sequence[str], limit: int, in_heading: bool = False) -> list[int]:
    """Ids of the papers stored last that have every phrase, in any case or accent. A heading is title and authors."""
    if not phrases:
        return []
    phrases = [phrase.translate(PLAIN_LETTERS).replace("\0", " ") for phrase in phrases]
    if connection.vendor == "postgresql":
        return _on_postgresql(phrases, limit, "heading" if in_heading else "everything")
    quoted = " ".join('"{}"'.format(phrase.replace('"', " ")) for phrase in phrases)
    sql = "SELECT rowid FROM papers_words WHERE papers_words MATCH %s ORDER BY rowid DESC LIMIT %s"
    return _ids(sql, [f"{{title authors}}: ({quoted})" if in_heading else quoted, limit])


def _on_postgresql(phrases: Sequence[str], limit: int, column: str) -> list[int]:
    query = " && ".join(["phraseto_tsquery('simple', papers_fold(%s))"] * len(phrases))
    matching = f"SELECT paper_id FROM papers_words WHERE {column} @@ ({query})"
    newest = "ORDER BY paper_id DESC LIMIT %s"
    several_words = [phrase for phrase in phrases if re.search(r"\w\W+\w", phrase)]
    if column == "heading" or not several_words:
        return _ids(f"{matching} {newest}", [*phrases, limit])
    # A common phrase fills the limit among the latest papers. For a rarer one, the index of pairs finds few.
    since = max(_ids("SELECT coalesce(max(paper_id), 0) FROM papers_words", [])) - LATEST
    found = _ids(f"{matching} AND paper_id > %s {newest}", [*phrases, since, limit])
    if len(found) == limit or since <= 0:
        return found
    pairs = " || ".join(["papers_pairs(to_tsvector('simple', papers_fold(%s)))"] * len(several_words))
    older = f"WITH found AS MATERIALIZED ({matching} AND papers_pairs(everything) @> ({pairs})) SELECT * FROM found"
    return _ids(f"{older} {newest}", [*phrases, *several_words, limit])


def _ids(sql: str, values: Sequence[str | int]) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return [pk for (pk,) in cursor.fetchall()]
