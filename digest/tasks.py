"""The stages as Celery tasks, a queue each."""

import time

from digest.celery import app, wake
from digest.jobs import stages
from digest.jobs.heartbeats import at_work
from digest.plumbing.stop_signals import holding_stops

# A task hands its worker back this soon, so that a shutdown never waits long.
SECONDS_A_TASK = 10


@app.task  # type: ignore[untyped-decorator]
def fetch() -> None:
    with at_work("fetch"):
        for stage in (stages.FETCH, stages.BOUNCES, stages.SERVICES, stages.RETENTION):
            stage.run()


@app.task  # type: ignore[untyped-decorator]
def rank() -> None:
    with at_work("rank"):
        # Each worker that finds more than it can take wakes the next.
        if stages.BACKLOG.run():
            wake("rank")
        has_worked = stages.RANK.run() | stages.LIBRARY.run()
    if has_worked:
        wake("mail")
        wake("rank")


@app.task  # type: ignore[untyped-decorator]
def mail() -> None:
    deadline = time.monotonic() + SECONDS_A_TASK
    # systemd sends SIGTERM to each of a worker's children too, which Celery would end at once.
    with at_work("mail"), holding_stops() as is_stopping:
        has_sent = stages.MAIL.run(should_stop=lambda: is_stopping() or time.monotonic() > deadline)
    stages.UPKEEP.run()
    if has_sent:
        wake("mail")
