"""The database and the disk."""

import tempfile
from collections.abc import Iterator

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from digest.backup.daily import daily_backups, why_unwritable
from digest.doctor.findings import Finding, fault, ok, warning
from digest.plumbing import disk

LITTLE_SPACE = 1_000_000_000


def check_database() -> Iterator[Finding]:
    executor = MigrationExecutor(connection)
    applied = executor.loader.applied_migrations
    known = executor.loader.graph
    if not applied:
        yield fault("It is empty: no migration has been applied. Run: inbox-papers setup")
    elif applied.keys() - known.nodes.keys():
        yield fault("It has migrations from a newer version of Inbox Papers. Install that version.")
    elif unapplied := executor.migration_plan(known.leaf_nodes()):
        yield fault(f"Unapplied migrations: {len(unapplied)}. Make a backup, then run: inbox-papers migrate")
    else:
        yield ok(f"{connection.display_name}, with every migration applied.")


def check_backups() -> Iterator[Finding]:
    if not (folder := settings.BACKUP_DIR):
        return
    nearest = next(path for path in (folder, *folder.parents) if path.exists() or path.is_symlink())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        yield fault(why_unwritable(folder, error))
    else:
        yield ok(f"One a day goes to {folder}, which holds {len(daily_backups())} of them.")


def check_disk() -> Iterator[Finding]:
    folder = settings.DIGEST_DATA_DIR
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        yield fault(f"{folder} cannot be written to ({error.strerror}). Give it to the user who runs the site.")
        return
    free = disk.free_bytes()
    text = f"{free / 1e9:,.1f} GB free in {folder}."
    yield ok(text) if free > LITTLE_SPACE else warning(f"{text} {disk.REMEDY}")
