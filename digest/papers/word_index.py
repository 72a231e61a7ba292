"""Find papers by their exact words, in the database's own full-text index. Triggers keep it up to date."""

from collections.abc import Sequence

from django.db import connection

from digest.ranking.documents import PLAIN_LETTERS

# No caller reads more papers than this to compare them with what was typed.
MOST_READ = 900


def with_all(phrases: Sequence[str], limit: int, in_heading: bool = False) -> list[int]:
    """Ids of the papers stored last that have every phrase, in any case or accent. A heading is title and authors."""
    if not phrases:
        return []
    phrases = [phrase.translate(PLAIN_LETTERS).replace("\0", " ") for phrase in phrases]
    if connection.vendor == "postgresql":
        query = " && ".join(["phraseto_tsquery('simple', papers_fold(%s))"] * len(phrases))
        column = "heading" if in_heading else "everything"
        sql = f"SELECT paper_id FROM papers_words WHERE {column} @@ ({query}) ORDER BY paper_id DESC LIMIT %s"
        values = list(phrases)
    else:
        quoted = " ".join('"{}"'.format(phrase.replace('"', " ")) for phrase in phrases)
        sql = "SELECT rowid FROM papers_words WHERE papers_words MATCH %s ORDER BY rowid DESC LIMIT %s"
        values = [f"{{title authors}}: ({quoted})" if in_heading else quoted]
    with connection.cursor() as cursor:
        cursor.execute(sql, [*values, limit])
        return [pk for (pk,) in cursor.fetchall()]
