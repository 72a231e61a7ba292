"""A rate limit that holds across all processes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from digest.papers.models import Turn
from digest.plumbing.locks import lock


@contextmanager
def wait_turn(host: str, seconds: float) -> Iterator[None]:
    """Wait for this process's turn to ask the host, and hold it for the block.

    That allows one request at a time, with a pause from the end of one to the start of the next.
    """
    with lock(f"turn-{host}"):
        if last := Turn.objects.filter(host=host).first():
            waited = (timezone.now() - last.taken_at).total_seconds()
            # Bounded above too, in case a clock was set back.
            time.sleep(min(seconds, max(0, seconds - waited)))
        # Stamped before as well, in case we are killed in the middle.
        _stamp(host)
        try:
            yield
        finally:
            _stamp(host)


def _stamp(host: str) -> None:
    Turn.objects.update_or_create(host=host, defaults={"taken_at": timezone.now()})
