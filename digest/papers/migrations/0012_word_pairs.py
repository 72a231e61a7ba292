"""On PostgreSQL, an index of the pairs of words that stand next to each other in a paper.

The word index knows no positions, so a phrase of common words would be checked against nearly every paper.
"""

from typing import Any

from django.db import migrations

POSTGRESQL = [
    # Hashed into 65,536 numbers, which keeps the index small. The cost keeps the planner from calling it row by row.
    """CREATE FUNCTION papers_pairs(words tsvector) RETURNS int[] LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 RETURN (
        SELECT coalesce(array_agg(pair), '{}') FROM (
            SELECT hashtext(lexeme || ' ' || lead(lexeme) OVER (ORDER BY place)) & 65535 AS pair
            FROM unnest(words), unnest(positions) AS place
        ) AS pairs WHERE pair IS NOT NULL)""",
    "CREATE INDEX papers_words_pairs ON papers_words USING gin (papers_pairs(everything))",
]


def build_index(apps: Any, schema_editor: Any) -> None:
    for statement in POSTGRESQL if schema_editor.connection.vendor == "postgresql" else []:
        schema_editor.execute(statement, params=None)


def drop_index(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("DROP FUNCTION papers_pairs CASCADE")


class Migration(migrations.Migration):
    dependencies = [("papers", "0011_renown")]
    operations = [migrations.RunPython(build_index, drop_index)]
