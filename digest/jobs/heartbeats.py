"""Signs of life from the scheduler and the workers, kept in the database so that any process can read them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from digest.jobs.models import Heartbeat

BEAT = "beat"
WORKERS = ("fetch", "rank", "mail")
SECONDS_BETWEEN = 8
SILENT_AFTER = timedelta(minutes=2)
# One turn of a stage that takes longer is stuck, and shows no more life.
LONGEST_TURN = timedelta(hours=2)

_noted_at: dict[tuple[str, ...], float] = {}


def jobs() -> list[str]:
    return [BEAT, *WORKERS] if settings.REDIS_URL else list(WORKERS)


def last_seen() -> dict[str, datetime | None]:
    seen = dict(Heartbeat.objects.values_list("job", "seen_at"))
    return {job: seen.get(job) for job in jobs()}


def silent() -> dict[str, datetime | None]:
    return {job: at for job, at in last_seen().items() if at is None or timezone.now() - at > SILENT_AFTER}


def note(*names: str) -> None:
    if time.monotonic() - _noted_at.get(names, -SECONDS_BETWEEN) < SECONDS_BETWEEN:
        return
    _noted_at[names] = time.monotonic()
    rows = [Heartbeat(job=name, seen_at=timezone.now()) for name in names]
    try:
        Heartbeat.objects.bulk_create(rows, update_conflicts=True, unique_fields=["job"], update_fields=["seen_at"])
    except Error:  # The work itself will report it.
        connection.close_if_unusable_or_obsolete()


@contextmanager
def at_work(*names: str) -> Iterator[None]:
    """A thread goes on giving signs meanwhile, so that a long fetch is not taken for a dead worker."""
    is_over = threading.Event()
    deadline = time.monotonic() + LONGEST_TURN.total_seconds()

    def keep_noting() -> None:
        while not is_over.wait(SECONDS_BETWEEN) and time.monotonic() < deadline:
            note(*names)
            connection.close()

    note(*names)
    threading.Thread(target=keep_noting, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
