"""Writing a file that holds readers' data."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from digest.errors import OperatorError

_PREFIX = ".inbox-papers-"


@contextmanager
def private_draft(path: Path) -> Iterator[Path]:
    """Yields a file that only its owner can read, and that takes the place of `path` once it is whole."""
    if path.exists() and not path.is_file():
        raise OperatorError(f"{path} is not a plain file. Name one.")
    parent = path.resolve().parent
    _remove_abandoned_drafts(parent)
    with tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX) as folder, Path(folder, "held").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        draft = Path(folder) / "draft"
        draft.touch(mode=0o600)
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path.resolve())


def _remove_abandoned_drafts(parent: Path) -> None:
    """Remove the drafts of writers that were killed. A live writer has taken its lock before its draft exists."""
    for draft in parent.glob(f"{_PREFIX}*/draft"):
        with suppress(OSError), draft.with_name("held").open("a") as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(draft.parent)
