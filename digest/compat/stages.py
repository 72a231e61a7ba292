"""The released stages, whose work is now done by jobs and workers."""

import threading
from collections.abc import Callable
from contextlib import nullcontext

from digest.jobs import upkeep
from digest.jobs.heartbeats import at_work
from digest.jobs.mailing import SENDING
from digest.jobs.monitoring.alerts import ALERTING, alert_operator
from digest.jobs.retention import DELETING_OLD_ROWS
from digest.jobs.schedule import JOBS
from digest.jobs.warming_up import WARMING_UP
from digest.jobs.workers import IDLE_SECONDS, Runner
from digest.library.reading_uploads import READING_UPLOADS
from digest.outbox.bounces.imap_mailbox import READING_BOUNCES
from digest.papers.fetching import FETCHING
from digest.plumbing.jobs import Job, Queue, ShouldStop
from digest.plumbing.setbacks import try_each


class Stage(Runner):
    def __init__(
        self, name: str, work: Callable[[ShouldStop], bool], jobs: tuple[str, ...] = (), resting_until: float = 0
    ) -> None:
        super().__init__(Job(name=name, queue=Queue.WEB, run=work), resting_until)
        self.name = name
        self.work = work
        self.jobs = jobs

    def start(self, stopping: threading.Event) -> threading.Thread:
        def repeat() -> None:
            while not stopping.is_set():
                with at_work(*self.jobs) if self.jobs else nullcontext():
                    has_worked = self.run(stopping.is_set)
                stopping.wait(0 if has_worked else IDLE_SECONDS)

        thread = threading.Thread(target=repeat, name=self.name, daemon=True)
        thread.start()
        return thread


def keep_up() -> None:
    try_each([upkeep.keep_up, alert_operator])


def _stage(name: str, *jobs: Job, shows_life_of: tuple[str, ...] = ()) -> Stage:
    runners = list(map(Runner, jobs))
    return Stage(name, lambda should_stop: any(runner.run(should_stop) for runner in runners), shows_life_of)


FETCH = _stage("fetch", *FETCHING)
RANK = _stage("rank", *(job for job in JOBS if job.queue == Queue.RANK and not job.threads))
LIBRARY = _stage("library", READING_UPLOADS)
MAIL = _stage("mail", SENDING, shows_life_of=("mail",))
BOUNCES = _stage("bounces", READING_BOUNCES)
UPKEEP = _stage("upkeep", upkeep.UPKEEP, ALERTING)
RETENTION = _stage("retention", DELETING_OLD_ROWS)
WATCH = _stage("alerts", ALERTING)
WARM = _stage("warm-up", WARMING_UP)
