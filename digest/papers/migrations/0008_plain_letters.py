"""The word index takes ł, ø and their like for plain letters. Only papers that have one are indexed again.

On SQLite, a later migration that rebuilds the table of papers drops the triggers, and must run TRIGGERS again.
"""

from typing import Any

from django.db import migrations

_LETTERS = dict(zip("łŁøØđĐðÐħĦı", "llooddddhhi", strict=True))
_PAIRS = {"ß": "ss", "æ": "ae", "Æ": "ae", "œ": "oe", "Œ": "oe", "þ": "th", "Þ": "th"}
_ANY = f"[{''.join(_LETTERS | _PAIRS)}]"


def _plain(expression: str) -> str:
    for letter, plain in (_LETTERS | _PAIRS).items():
        expression = f"replace({expression}, '{letter}', '{plain}')"
    return expression


def _columns(row: str) -> list[str]:
    return [f"{row}.title", f"(SELECT group_concat(value, ', ') FROM json_each({row}.authors))", f"{row}.abstract"]


def _plain_row(row: str) -> str:
    return ", ".join([f"{row}.id", *map(_plain, _columns(row))])


_ADD = "INSERT INTO papers_words (rowid, title, authors, abstract) SELECT"
_DROP = "INSERT INTO papers_words (papers_words, rowid, title, authors, abstract) SELECT 'delete',"
_AFFECTED = "FROM papers_paper AS paper WHERE " + " OR ".join(f"{one} GLOB '*{_ANY}*'" for one in _columns("paper"))
TRIGGERS = [
    *(f"DROP TRIGGER IF EXISTS papers_words_{name}" for name in ("add", "drop", "change")),
    f"CREATE TRIGGER papers_words_add AFTER INSERT ON papers_paper BEGIN {_ADD} {_plain_row('new')}; END",
    f"CREATE TRIGGER papers_words_drop AFTER DELETE ON papers_paper BEGIN {_DROP} {_plain_row('old')}; END",
    f"""CREATE TRIGGER papers_words_change AFTER UPDATE OF title, authors, abstract ON papers_paper
        BEGIN {_DROP} {_plain_row("old")}; {_ADD} {_plain_row("new")}; END""",
]
SQLITE = [
    f"{_DROP} paper.id, {', '.join(_columns('paper'))} {_AFFECTED}",
    f"{_ADD} {_plain_row('paper')} {_AFFECTED}",
    *TRIGGERS,
]
POSTGRESQL = [
    rf"""CREATE OR REPLACE FUNCTION papers_fold(words text) RETURNS text LANGUAGE sql IMMUTABLE RETURN regexp_replace(
        regexp_replace(normalize({_plain("words")}, NFD), '[\u0300-\u036f]', '', 'g'),
        '[!-/:-@\[-`{{-~\u00d7\u2000-\u206f\u2190-\u22ff]', ' ', 'g')""",
    f"UPDATE papers_paper SET title = title WHERE title || authors::text || abstract ~ '{_ANY}'",
]


def index_again(apps: Any, schema_editor: Any) -> None:
    for statement in POSTGRESQL if schema_editor.connection.vendor == "postgresql" else SQLITE:
        schema_editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("papers", "0007_vocabulary")]
    operations = [migrations.RunPython(index_again)]
