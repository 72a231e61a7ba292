"""The Celery app. Messages carry nothing: they only wake a worker, which asks the database what is due."""

import os
from typing import Any

from celery import Celery, beat
from django.conf import settings
from kombu.transport.redis import Channel

from digest.plumbing.memory import collect_garbage_seldom

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "digest.settings")
if not settings.REDIS_URL:
    raise SystemExit("REDIS_URL is not set. Set it to use Celery, or run everything in one process with `serve`.")

SECONDS_BETWEEN_WAKES = {"fetch": 10, "rank": 5, "mail": 2}
MOST_WAITING = 4

collect_garbage_seldom()
# A lost wake-up is followed by another, and putting one back while Redis is down crashes the worker (kombu 5.7).
Channel.do_restore = False


class Scheduler(beat.Scheduler):  # type: ignore[misc]
    def apply_async(self, entry: Any, *args: Any, **kwargs: Any) -> Any:
        from digest.jobs import heartbeats  # Django is set up only by now.

        wake(entry.name)
        heartbeats.note(heartbeats.BEAT)


def wake(queue: str) -> None:
    """Unless enough wake-ups are waiting already, as they are while the queue's workers are down or busy."""
    with app.pool.acquire(block=True) as broker:
        if broker.default_channel.client.llen(queue) < MOST_WAITING:
            app.send_task(f"digest.tasks.{queue}", connection=broker)


app = Celery("digest", broker=settings.REDIS_URL, include=["digest.tasks"])
app.conf.update(
    task_ignore_result=True,
    task_routes={f"digest.tasks.{queue}": {"queue": queue} for queue in SECONDS_BETWEEN_WAKES},
    task_queues={queue: {} for queue in SECONDS_BETWEEN_WAKES},
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"ack_emulation": False},
    # Due times are in the database, so beat needs no state file.
    beat_scheduler="digest.celery:Scheduler",
    beat_schedule={
        queue: {"task": f"digest.tasks.{queue}", "schedule": seconds}
        for queue, seconds in SECONDS_BETWEEN_WAKES.items()
    },
)
