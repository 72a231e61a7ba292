"""A backup each day in BACKUP_DIR, of which the last few are kept."""

import shutil
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from digest.backup.writing import write_backup
from digest.errors import JobError
from digest.plumbing import disk
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.locks import lock
from digest.plumbing.schema import key_print


def daily_backups() -> list[Path]:
    """This site's daily backups, oldest first."""
    return sorted(settings.BACKUP_DIR.glob(_name("????-??-??"))) if settings.BACKUP_DIR else []


def back_up_today() -> None:
    """Write today's backup if there is none. Older ones are deleted only once it is whole."""
    if (folder := settings.BACKUP_DIR) is None:
        return
    path = folder / _name(str(timezone.now().date()))
    with lock("backup", wait=False) as taken:
        try:
            if taken and not path.exists():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                _require_room(folder)
                write_backup(path)
                earlier = [one for one in daily_backups() if one != path]
                for old in earlier[::-1][settings.BACKUPS_KEPT - 1 :]:
                    old.unlink()
        except OSError as error:
            raise JobError(why_unwritable(folder, error)) from error


def why_unwritable(folder: Path, error: OSError) -> str:
    return f"{folder} cannot be written to ({error.strerror}). Check BACKUP_DIR, and that the site's user may write it."


def _name(day: str) -> str:
    """The name holds a mark of the signing key, so that a new, empty site never deletes the backups of a lost one."""
    return f"backup-{day}-{key_print()[:6]}.zip"


def _require_room(folder: Path) -> None:
    """The folder is often on the database's own disk, and a backup that filled it would stop the site."""
    needed = sum(path.stat().st_size for path in daily_backups()[-1:]) + disk.NEARLY_FULL
    if (free := shutil.disk_usage(folder).free) < needed:
        raise JobError(
            f"{folder} has {free // 1_000_000:,} MB free, and a backup needs {needed // 1_000_000:,}. "
            "Make room, or point BACKUP_DIR at another disk"
        )


BACKING_UP = Job(
    name="backing up",
    queue=Queue.FETCH,
    due=lambda: settings.BACKUP_DIR,
    run=lambda _: back_up_today(),
    every=timedelta(minutes=10),
    threads=1,
    longest_turn=timedelta(hours=2),
)
