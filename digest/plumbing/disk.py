"""How much room is left for the site's data."""

import errno
import shutil

from django.conf import settings

NEARLY_FULL = 500_000_000
FULL = 5_000_000
REMEDY = "Make room, or lower RETENTION_DAYS."


def free_bytes() -> int:
    return shutil.disk_usage(settings.DIGEST_DATA_DIR).free


def is_from_a_full_disk(error: BaseException) -> bool:
    """Whether a full disk caused the error.

    SQLite and PostgreSQL each have their own code for it, on the error that Django's was raised from.
    """
    cause = error.__cause__
    is_said = (
        getattr(error, "errno", None) == errno.ENOSPC
        or getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL"
        or getattr(cause, "sqlstate", "") == "53100"
    )
    # Without room for its journal, SQLite reports only an error of input or output.
    return is_said or (getattr(cause, "sqlite_errorname", "").startswith("SQLITE_IOERR") and free_bytes() < FULL)
