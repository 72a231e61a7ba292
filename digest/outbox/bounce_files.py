"""Mail that was saved as files."""

import mailbox
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from digest.outbox.notices import MAX_BYTES


def mails_in(path: Path) -> Iterator[bytes]:
    """One mail, or each mail of an mbox."""
    with path.open("rb") as file:
        opening = file.read(MAX_BYTES)
    if not (opening.startswith(b"From ") and path.is_file()):
        yield opening
        return
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            yield box.get_file(key).read(MAX_BYTES)
