"""The stages as Celery tasks, a queue each."""

import time

from digest import stages
from digest.celery import app

# A task hands its worker back this soon, so that a shutdown never waits long.
SECONDS_A_TASK = 10


@app.task  # type: ignore[untyped-decorator]
def fetch() -> None:
    stages.FETCH.run()


@app.task  # type: ignore[untyped-decorator]
def rank() -> None:
    if stages.RANK.run() | stages.LIBRARY.run():
        mail.delay()
        rank.delay()


@app.task  # type: ignore[untyped-decorator]
def mail() -> None:
    deadline = time.monotonic() + SECONDS_A_TASK
    if stages.MAIL.run(should_stop=lambda: time.monotonic() > deadline):
        mail.delay()
