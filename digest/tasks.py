"""A Celery task for each queue. It only wakes that queue's worker."""

from typing import Any

from celery.signals import worker_shutdown

from digest.celery import app, wake
from digest.editions.composing import is_more_than_a_batch_due
from digest.jobs.workers import Runner, Worker, finish_turns
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.stop_signals import holding_stops

WORKERS = {queue: Worker(queue) for queue in (Queue.FETCH, Queue.RANK, Queue.MAIL)}
# Each composer that finds more than it can take wakes the next.
BACKLOG = Runner(Job(name="waking workers", queue=Queue.RANK, due=is_more_than_a_batch_due, run=lambda _: wake("rank")))


@app.task  # type: ignore[untyped-decorator]
def fetch() -> None:
    WORKERS[Queue.FETCH].wake()


@app.task  # type: ignore[untyped-decorator]
def rank() -> None:
    BACKLOG.run()
    if WORKERS[Queue.RANK].wake():
        wake("mail")
        wake("rank")


@app.task  # type: ignore[untyped-decorator]
def mail() -> None:
    # systemd sends SIGTERM to each of a worker's children too, which Celery would end at once.
    with holding_stops() as is_stopping:
        has_more = WORKERS[Queue.MAIL].wake(is_stopping)
    if has_more:
        wake("mail")


@worker_shutdown.connect  # type: ignore[untyped-decorator]
def on_shutdown(**_: Any) -> None:
    finish_turns()
