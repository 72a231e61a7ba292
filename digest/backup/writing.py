"""Make a backup while the site runs."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from digest.backup import file_format
from digest.errors import OperatorError
from digest.plumbing.private_files import private_draft
from digest.plumbing.schema import require_own_key

ROWS_AT_ONCE = 500
_MARK = "last_backup"


def write_backup(path: Path) -> dict[str, int]:
    """Write a backup to the file, and return how many rows each table has."""
    if path.exists() and not _is_backup(path):
        raise OperatorError(f"{path} exists, and is not a backup. Name another file.")
    require_own_key()
    with (
        private_draft(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        _snapshot(),
    ):
        made_at = timezone.now()
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        if not migrations:
            raise OperatorError("The database is empty. Check DATABASE_URL or DIGEST_DATA_DIR.")
        tables = {name: _write_table(archive, name, model) for name, model in file_format.tables_at(migrations).items()}
        last_ids = {table: _last_id(table) for table in file_format.NAMED_IN_LINKS if table in tables}
        manifest = {"format": file_format.FORMAT, "made_at": made_at, "migrations": migrations, "last_ids": last_ids}
        archive.writestr(file_format.MANIFEST, json.dumps(manifest | {"tables": tables}, default=file_format.encode))
        archive.writestr(file_format.SECRET_KEY, settings.SECRET_KEY)
    return {name: table["rows"] for name, table in tables.items()}


def note_backup() -> None:
    """Leave a mark for the dashboard. It is a file, since a backup must wait for no writer of the database."""
    with suppress(OSError):
        (settings.DIGEST_DATA_DIR / _MARK).touch()


def last_noted_backup() -> datetime | None:
    mark = settings.DIGEST_DATA_DIR / _MARK
    return written_at(mark) if mark.exists() else None


def written_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _is_backup(path: Path) -> bool:
    """Whether the file is a backup. Being a zip file is not enough, since a workbook is one too."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {file_format.MANIFEST, file_format.SECRET_KEY} <= set(archive.namelist())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read the database as it is at one moment. On SQLite, `atomic` would take the write lock and stop the site."""
    is_postgresql = connection.vendor == "postgresql"
    connection.cursor().execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if is_postgresql else "BEGIN")
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def _write_table(archive: zipfile.ZipFile, name: str, model: Any) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    count = 0
    encode = json.JSONEncoder(default=file_format.encode, separators=(",", ":")).encode
    with io.TextIOWrapper(archive.open(file_format.member_of(name), "w", force_zip64=True), "ascii") as lines:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(ROWS_AT_ONCE):
            lines.write(f"{encode(row)}\n")
            count += 1
    return {"columns": columns, "rows": count}


def _last_id(table: str) -> int:
    """The highest id that the table has ever given out, even to a row that has been deleted."""
    on_postgresql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))"
    on_sqlite = "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
    with connection.cursor() as cursor:
        cursor.execute(on_postgresql if connection.vendor == "postgresql" else on_sqlite, [table])
        return int(cursor.fetchone()[0] or 0)
