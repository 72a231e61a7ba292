"""Writing a file that holds readers' data."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from digest.errors import OperatorError


@contextmanager
def private_draft(path: Path) -> Iterator[Path]:
    """Yields a file that only its owner can read, and that takes the place of `path` once it is whole."""
    if path.exists() and not path.is_file():
        raise OperatorError(f"{path} is not a plain file. Name one.")
    with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".inbox-papers-") as folder:
        draft = Path(folder) / "draft"
        draft.touch(mode=0o600)
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path.resolve())
