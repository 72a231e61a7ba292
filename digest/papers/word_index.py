"""Find papers by their exact words, in the database's own full-text index. Triggers keep it up to date."""

import re
from collections.abc import Sequence

from django.db import connection, transaction

from digest.ranking.documents import PLAIN_LETTERS

# No caller reads more papers than this to compare them with what was typed.
MOST_READ = 900
LATEST = 20_000


def with_all(phrases: Sequence[str], limit: int, in_heading: bool = False, after: int = 0) -> list[int]:
    """Ids above `after` of the papers stored last that have every phrase, in any case or accent.

    A heading is title and authors.
    """
    if not phrases:
        return []
    phrases = [phrase.translate(PLAIN_LETTERS).replace("\0", " ") for phrase in phrases]
    if connection.vendor == "postgresql":
        return _on_postgresql(phrases, limit, "heading" if in_heading else "everything", after)
    quoted = " ".join('"{}"'.format(phrase.replace('"', " ")) for phrase in phrases)
    sql = "SELECT rowid FROM papers_words WHERE papers_words MATCH %s AND rowid > %s ORDER BY rowid DESC LIMIT %s"
    return _ids(sql, [f"{{title authors}}: ({quoted})" if in_heading else quoted, after, limit])


def _on_postgresql(phrases: Sequence[str], limit: int, column: str, after: int) -> list[int]:
    query = " && ".join(["phraseto_tsquery('simple', papers_fold(%s))"] * len(phrases))
    matching = f"SELECT paper_id FROM papers_words WHERE {column} @@ ({query}) AND paper_id > %s"
    newest = "ORDER BY paper_id DESC LIMIT %s"
    several_words = [phrase for phrase in phrases if re.search(r"\w\W+\w", phrase)]
    if column == "heading" or not several_words:
        return _ids(f"{matching} {newest}", [*phrases, after, limit])
    # A common phrase fills the limit among the latest papers. For a rarer one, the index of pairs finds few.
    since = max(_ids("SELECT coalesce(max(paper_id), 0) FROM papers_words", [])) - LATEST
    found = _ids(f"{matching} {newest}", [*phrases, max(since, after), limit])
    if len(found) == limit or since <= after:
        return found
    pairs = " || ".join(["papers_pairs(to_tsvector('simple', papers_fold(%s)))"] * len(several_words))
    # The two indexes settle this without reading any text. Only then is the order of words checked, newest first.
    likely = f"""SELECT paper_id, everything FROM papers_words
        WHERE everything @@ plainto_tsquery('simple', papers_fold(%s)) AND papers_pairs(everything) @> ({pairs})
        AND paper_id > %s ORDER BY paper_id DESC"""
    older = f"WITH likely AS MATERIALIZED ({likely}) SELECT paper_id FROM likely WHERE everything @@ ({query}) LIMIT %s"
    with transaction.atomic(), connection.cursor() as cursor:
        # In the default 4 MB, a common pair's rows do not fit, and the pairs of each are then worked out again.
        cursor.execute("SET LOCAL work_mem = '32MB'")
        return _ids(older, [" ".join(phrases), *several_words, after, *phrases, limit])


def _ids(sql: str, values: Sequence[str | int]) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return [pk for (pk,) in cursor.fetchall()]
