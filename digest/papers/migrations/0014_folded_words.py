"""The full-text index holds words as digest/text cuts them, so the triggers only note which papers are waiting.

On SQLite, a later migration that rebuilds the table of papers drops the triggers, and must run SQLITE_TRIGGERS again.
"""

from typing import Any

from django.db import migrations

from digest.papers.word_index import index_newest

_TEXT = "title, abstract, authors, categories, family_names"
_WAIT = "INSERT INTO papers_words_waiting VALUES (new.id) ON CONFLICT DO NOTHING"
SQLITE_TRIGGERS = [
    *(f"DROP TRIGGER IF EXISTS papers_words_{name}" for name in ("add", "drop", "change")),
    f"CREATE TRIGGER papers_words_add AFTER INSERT ON papers_paper BEGIN {_WAIT}; END",
    f"CREATE TRIGGER papers_words_change AFTER UPDATE OF {_TEXT} ON papers_paper BEGIN {_WAIT}; END",
    """CREATE TRIGGER papers_words_drop AFTER DELETE ON papers_paper BEGIN
        DELETE FROM papers_words WHERE rowid = old.id; DELETE FROM papers_words_waiting WHERE paper_id = old.id; END""",
]
SQLITE = [
    "DROP TABLE papers_words",
    # Only with a copy of its text can a row be deleted once the way of cutting words has changed.
    """CREATE VIRTUAL TABLE papers_words USING fts5(words, columnsize=0, tokenize="ascii tokenchars '_'")""",
    "CREATE TABLE IF NOT EXISTS papers_words_waiting (paper_id integer PRIMARY KEY)",
    *SQLITE_TRIGGERS,
]
POSTGRESQL = [
    "DROP TABLE papers_words",
    "DROP FUNCTION IF EXISTS papers_index_words, papers_fold, papers_pairs, papers_note_words CASCADE",
    "CREATE TABLE papers_words (paper_id bigint PRIMARY KEY, words tsvector NOT NULL) WITH (toast_tuple_target = 8160)",
    # With whole rows and counts of more words, the planner knows when to use the index and when to read backward.
    "ALTER TABLE papers_words ALTER words SET STATISTICS 500",
    "CREATE INDEX papers_words_words ON papers_words USING gin (words)",
    "CREATE TABLE IF NOT EXISTS papers_words_waiting (paper_id bigint PRIMARY KEY)",
    f"""CREATE FUNCTION papers_note_words() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
        IF TG_OP = 'DELETE' THEN
            DELETE FROM papers_words WHERE paper_id = old.id;
            DELETE FROM papers_words_waiting WHERE paper_id = old.id;
        ELSE
            {_WAIT};
        END IF;
        RETURN NULL;
    END $$""",
    f"""CREATE TRIGGER papers_words AFTER INSERT OR DELETE OR UPDATE OF {_TEXT} ON papers_paper
        FOR EACH ROW EXECUTE FUNCTION papers_note_words()""",
]


def index_again(apps: Any, schema_editor: Any) -> None:
    for statement in POSTGRESQL if schema_editor.connection.vendor == "postgresql" else SQLITE:
        schema_editor.execute(statement, params=None)
    schema_editor.execute("DELETE FROM papers_words_waiting")
    schema_editor.execute("INSERT INTO papers_words_waiting SELECT id FROM papers_paper")
    index_newest()


class Migration(migrations.Migration):
    dependencies = [("papers", "0013_citation_parts")]
    operations = [migrations.RunPython(index_again)]
