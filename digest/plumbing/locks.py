"""Named locks that hold across processes and die with their holder.

They are advisory locks on PostgreSQL, and file locks on SQLite. An advisory lock belongs to a connection, so PostgreSQL
must be reached directly, or through a pooler in session mode.
"""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from django.conf import settings
from django.db import Error, connection


def lock(name: str, wait: bool = True) -> AbstractContextManager[bool]:
    """Hold the named lock. Yields whether it was taken, which it always is with `wait`. Do not nest the same name."""
    return _advisory_lock(name, wait) if connection.vendor == "postgresql" else _file_lock(name, wait)


@contextmanager
def _advisory_lock(name: str, wait: bool) -> Iterator[bool]:
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    with connection.cursor() as cursor:
        cursor.execute("SELECT true, pg_advisory_lock(%s)" if wait else "SELECT pg_try_advisory_lock(%s)", [key])
        taken = bool(cursor.fetchone()[0])
    try:
        yield taken
    finally:
        if taken:
            # A broken connection has already given the lock up.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


@contextmanager
def _file_lock(name: str, wait: bool) -> Iterator[bool]:
    # filelock would replace only this call to flock. It also polls, so a worker that takes a lock again and again
    # could keep a waiting page out.
    folder = settings.DIGEST_DATA_DIR / "locks"
    folder.mkdir(exist_ok=True)
    with (folder / name).open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            taken = False
        else:
            taken = True
        yield taken
