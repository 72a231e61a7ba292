"""Redis, the scheduler, and a worker on each queue."""

import time
from collections.abc import Iterator

from django.conf import settings
from redis import Redis, RedisError

from digest.doctor.findings import Finding, fault, ok, warning
from digest.jobs import heartbeats

SECONDS_FOR_REDIS = 5
SECONDS_FOR_A_SIGN = 2.5 * heartbeats.SECONDS_BETWEEN


def check_queue() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        yield ok("None is needed: `serve` runs the schedule itself.")
    elif cause := _why_redis_fails():
        yield fault(f"Redis does not answer ({cause}). Start it, or check REDIS_URL.")
    else:
        yield ok("Redis answers.")


def check_workers() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        if heartbeats.silent() or _without_a_new_sign():
            yield warning("The schedule is not running. Start it with: inbox-papers serve")
        else:
            yield ok("The schedule is running.")
    elif not _why_redis_fails():
        dead = _without_a_new_sign()
        for job in dead:
            if job == heartbeats.BEAT:
                yield fault("The scheduler is not running. Start: celery --app digest.celery beat")
            else:
                pool = "" if job == "mail" else " --pool solo"
                command = f"celery --app digest.celery worker --queues {job}{pool}"
                yield fault(f"No worker is on the queue “{job}”. Start: {command}")
        if not dead:
            yield ok("Beat is running, and each queue has a worker.")


def _why_redis_fails() -> str:
    try:
        timeouts = {"socket_timeout": SECONDS_FOR_REDIS, "socket_connect_timeout": SECONDS_FOR_REDIS}
        Redis.from_url(settings.REDIS_URL, **timeouts).ping()
    except (RedisError, ValueError) as error:
        return str(error).rstrip(".")
    return ""


def _without_a_new_sign() -> list[str]:
    """The processes that note no new heartbeat during a short wait.

    Celery's own ping would miss a solo worker that is busy, and an old heartbeat may be a dead worker's last.
    """
    before = heartbeats.last_seen()
    deadline = time.monotonic() + SECONDS_FOR_A_SIGN
    while (waiting := [job for job, at in heartbeats.last_seen().items() if at == before[job]]) and (
        time.monotonic() < deadline
    ):
        if settings.REDIS_URL:
            _wake([job for job in waiting if job != heartbeats.BEAT])
        time.sleep(1)
    return waiting


def _wake(queues: list[str]) -> None:
    """Wake the workers of these queues as beat would, so that they do not seem dead only because beat is."""
    from digest.celery import app

    for queue in queues:
        app.send_task(f"digest.tasks.{queue}", expires=SECONDS_FOR_A_SIGN)
