"""Fill an empty database from a backup, and leave sending paused."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from accounts.models import Subscriber
from digest import environment
from digest.backup import file_format
from digest.backup.chat_posts import give_up_posts
from digest.errors import OperatorError
from digest.outbox.models import Pause
from digest.papers.word_index import index_newest
from digest.plumbing.bulk_inserts import insert_rows
from digest.plumbing.locks import lock
from digest.plumbing.private_files import private_draft
from digest.plumbing.schema import migrate

# The old site may have given out ids after the backup, and their links and cookies must not open a newcomer's row.
IDS_SKIPPED = 1_000_000
IDS_SKIPPED_A_SECOND = 100


def restore_backup(path: Path) -> dict[str, int]:
    """Restore the backup, and return how many rows each table has. If it fails, no row has been restored."""
    try:
        with zipfile.ZipFile(path) as archive, lock("migrate"):
            manifest = json.loads(archive.open(file_format.MANIFEST).read(file_format.MAX_ROW_BYTES))
            key = archive.open(file_format.SECRET_KEY).read(file_format.MAX_ROW_BYTES).decode()
            _require_same_key(key, path)
            _load(archive, manifest, _make_tables(manifest), key)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, ValidationError) as error:
        raise OperatorError(f"{path} is damaged, or was not made by `backup` ({error}). Try another.") from error
    migrate()
    with lock("catalogue"):
        index_newest()
    return {name: table["rows"] for name, table in manifest["tables"].items()}


def _require_same_key(key: str, path: Path) -> None:
    if environment.text("SECRET_KEY") not in ("", key):
        raise OperatorError(
            "SECRET_KEY is not the backup's, so links in old mail would stop working. "
            f"Set it to what this prints: unzip -p {path} {file_format.SECRET_KEY}"
        )


def _make_tables(manifest: dict[str, Any]) -> dict[str, Any]:
    """Make the tables as they were at the backup and return their models. Later migrations run once the rows are in."""
    executor = MigrationExecutor(connection)
    wanted = {(app, name) for app, name in manifest["migrations"]}
    graph = executor.loader.graph
    applied = executor.loader.applied_migrations.keys()
    if manifest["format"] > file_format.FORMAT or wanted - graph.nodes.keys():
        raise OperatorError("The backup is from a newer version of Inbox Papers. Install that version.")
    if applied - wanted or (applied and Subscriber.objects.exists()):
        raise OperatorError(
            "This database is in use, and a backup is restored only into an empty one. "
            "Move the data folder aside, or point DIGEST_DATA_DIR or DATABASE_URL at a new one."
        )
    latest = [node for node in wanted if not any(child.key in wanted for child in graph.node_map[node].children)]
    executor.migrate(sorted(latest))
    return file_format.tables_at(wanted)


@transaction.atomic
def _load(archive: zipfile.ZipFile, manifest: dict[str, Any], tables: dict[str, Any], key: str) -> None:
    with connection.cursor() as cursor:
        for name, model in tables.items():
            # Migrations bring rows of their own, such as topics.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
            fields = [model._meta.get_field(column) for column in manifest["tables"][name]["columns"]]
            insert_rows(name, [field.column for field in fields], _rows(archive, name, fields))
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")
    made_at = datetime.fromisoformat(manifest["made_at"])
    age = max((timezone.now() - made_at).total_seconds(), 0)
    for table, last_id in manifest["last_ids"].items():
        _set_last_id(table, last_id + IDS_SKIPPED + int(age * IDS_SKIPPED_A_SECOND))
    _pause(tables[Pause._meta.db_table], made_at)
    if "labs_post" in tables:
        give_up_posts(tables["labs_lab"], tables["labs_post"])
    with private_draft(settings.DIGEST_DATA_DIR / environment.KEY_FILE) as draft:
        draft.write_text(key)


def _rows(archive: zipfile.ZipFile, table: str, fields: list[Any]) -> Iterator[list[Any]]:
    special = [(place, field) for place, field in enumerate(fields) if file_format.needs_decoding(field)]
    database = connections["default"]
    with archive.open(file_format.member_of(table)) as lines:
        while line := lines.readline(file_format.MAX_ROW_BYTES):
            row = json.loads(line)
            for place, field in special:
                row[place] = field.get_db_prep_save(field.to_python(row[place]), database)
            yield row


def _set_last_id(table: str, last_id: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last_id])


def _pause(pauses: Any, made_at: datetime) -> None:
    """Pause sending. Call it in the same transaction as the rows, so that no sender sees them without the pause."""
    cause = (
        f"The site was restored from a backup of {made_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC. If the old site went on "
        "sending after that, let the digests that are due be composed, and then keep them from going twice with "
        "`inbox-papers sending accept-waiting`."
    )
    pauses.objects.all().delete()
    pauses.objects.create(pk=1, cause=cause)
