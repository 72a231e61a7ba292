"""Signs of life from the scheduler and the workers, kept in the database so that any process can read them."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from digest.jobs.models import Heartbeat, StuckJob
from digest.plumbing.jobs import Job

BEAT = "beat"
WORKERS = ("fetch", "rank", "mail")
SECONDS_BETWEEN = 8
SILENT_AFTER = timedelta(minutes=2)
# A worker whose own thread is in one turn for longer shows no more life.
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


def stuck_jobs() -> QuerySet[StuckJob]:
    return StuckJob.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER).order_by("since")


@contextmanager
def at_work(*names: str) -> Iterator[None]:
    """Keep noting heartbeats while the block runs, so that a long turn is not taken for a dead worker."""
    deadline = time.monotonic() + LONGEST_TURN.total_seconds()

    def note_in_time() -> None:
        if time.monotonic() < deadline:
            note(*names)

    note(*names)
    with _repeating_in_background(note_in_time, first_after=SECONDS_BETWEEN):
        yield


@contextmanager
def reporting_if_stuck(job: Job) -> Iterator[None]:
    began_at = timezone.now()
    is_reported = threading.Event()

    def report() -> None:
        is_reported.set()
        found = {"queue": job.queue, "since": began_at, "seen_at": timezone.now()}
        with suppress(Error):
            StuckJob.objects.update_or_create(name=job.name, defaults=found)

    try:
        with _repeating_in_background(report, first_after=job.longest_turn.total_seconds()):
            yield
    finally:
        if is_reported.is_set():
            with suppress(Error):
                StuckJob.objects.filter(name=job.name).delete()


@contextmanager
def _repeating_in_background(act: Callable[[], None], first_after: float) -> Iterator[None]:
    is_over = threading.Event()

    def repeat() -> None:
        seconds = first_after
        while not is_over.wait(seconds):
            act()
            connection.close()
            seconds = SECONDS_BETWEEN

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
