"""The full-text index that digest/papers/word_index.py reads.

On SQLite, a later migration that rebuilds the table of papers drops these triggers, and must make them again.
"""

from typing import Any

from django.db import migrations

from digest.ranking.documents import title_hash

# Django stores JSON with escapes on SQLite, so the names are unpacked.
_ROW = "{0}.id, {0}.title, (SELECT group_concat(value, ', ') FROM json_each({0}.authors)), {0}.abstract"
_ADD = f"INSERT INTO papers_words (rowid, title, authors, abstract) SELECT {_ROW}"
_DROP = f"INSERT INTO papers_words (papers_words, rowid, title, authors, abstract) SELECT 'delete', {_ROW}"
SQLITE = [
    """CREATE VIRTUAL TABLE papers_words USING fts5(
        title, authors, abstract, content='', columnsize=0, tokenize='unicode61 remove_diacritics 2')""",
    f"{_ADD.format('paper')} FROM papers_paper AS paper",
    f"CREATE TRIGGER papers_words_add AFTER INSERT ON papers_paper BEGIN {_ADD.format('new')}; END",
    f"CREATE TRIGGER papers_words_drop AFTER DELETE ON papers_paper BEGIN {_DROP.format('old')}; END",
    f"""CREATE TRIGGER papers_words_change AFTER UPDATE OF title, authors, abstract ON papers_paper
        BEGIN {_DROP.format("old")}; {_ADD.format("new")}; END""",
]

# A table of its own, so that new votes and vectors do not rewrite the index.
POSTGRESQL = [
    """CREATE TABLE papers_words (paper_id bigint PRIMARY KEY, heading tsvector NOT NULL, everything tsvector NOT NULL)
        WITH (toast_tuple_target = 8160)""",
    # With whole rows and counts of more words, the planner knows when to use the index and when to read backward.
    "ALTER TABLE papers_words ALTER heading SET STATISTICS 500, ALTER everything SET STATISTICS 500",
    # Accents go and punctuation parts words, as on SQLite; PostgreSQL's parser would keep "GPT-4.5" whole.
    r"""CREATE FUNCTION papers_fold(words text) RETURNS text LANGUAGE sql IMMUTABLE RETURN regexp_replace(
        regexp_replace(normalize(words, NFD), '[\u0300-\u036f]', '', 'g'),
        '[!-/:-@\[-`{-~\u00d7\u2000-\u206f\u2190-\u22ff]', ' ', 'g')""",
    """CREATE FUNCTION papers_index_words() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    DECLARE heading tsvector;
    BEGIN
        DELETE FROM papers_words WHERE paper_id = OLD.id;
        IF TG_OP <> 'DELETE' THEN
            heading := to_tsvector('simple', papers_fold(NEW.title || ' ' || left(NEW.authors::text, 100000)));
            INSERT INTO papers_words
            VALUES (NEW.id, heading, heading || to_tsvector('simple', papers_fold(left(NEW.abstract, 50000))));
        END IF;
        RETURN NULL;
    END $$""",
    """CREATE TRIGGER papers_words AFTER INSERT OR DELETE OR UPDATE OF title, authors, abstract ON papers_paper
        FOR EACH ROW EXECUTE FUNCTION papers_index_words()""",
    "UPDATE papers_paper SET title = title",
    "CREATE INDEX papers_words_heading ON papers_words USING gin (heading)",
    "CREATE INDEX papers_words_everything ON papers_words USING gin (everything)",
]


def build_indexes(apps: Any, schema_editor: Any) -> None:
    papers = apps.get_model("papers", "Paper").objects
    for pk, title in list(papers.values_list("pk", "title")):
        papers.filter(pk=pk).update(title_hash=title_hash(title))
    for statement in POSTGRESQL if schema_editor.connection.vendor == "postgresql" else SQLITE:
        schema_editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("papers", "0002_filing")]
    operations = [migrations.RunPython(build_indexes)]
