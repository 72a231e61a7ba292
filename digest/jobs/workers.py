"""Run the jobs of a queue. `serve` and Celery's tasks differ only in what wakes them."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from django.db import DatabaseError, InterfaceError, connection

from digest.errors import OperatorError
from digest.jobs.heartbeats import at_work, reporting_if_stuck
from digest.jobs.monitoring.alerts import ALERTING
from digest.jobs.schedule import JOBS
from digest.plumbing import setbacks
from digest.plumbing.jobs import Job, Queue, ShouldStop
from digest.plumbing.memory import return_freed_memory

IDLE_SECONDS = 1
# A job that can stop is asked to after this long, so that a shutdown never waits long.
SECONDS_A_TURN = 10
# Faults of the site are not backed off from: the work goes on as soon as they are repaired.
SECONDS_FOR_A_RESTART = 3
SECONDS_FOR_A_REPAIR = 30

# Alerts come from the web and from a worker, since neither can report its own death.
_ALL_JOBS = (*JOBS, ALERTING, replace(ALERTING, queue=Queue.FETCH))

_ending = threading.Event()

log = logging.getLogger(__name__)


@dataclass
class Runner:
    """One job in one process."""

    job: Job
    resting_until: float = 0
    # Only a process that met a failure waits it out, since the cause may be its own, such as its GPU.
    has_failed: bool = False
    threads: list[threading.Thread] = field(default_factory=list)

    def run(self, should_stop: ShouldStop = lambda: False) -> bool:
        """Take a turn, if one is due. Returns whether there may be more to do, and raises nothing."""
        return self._is_due() and self._take_turn(should_stop)

    def run_aside(self) -> None:
        """Start one more thread, if the job may have one. It ends when nothing is left for it."""
        self.threads = [thread for thread in self.threads if thread.is_alive()]
        if len(self.threads) < self.job.threads and not _ending.is_set() and self._is_due():
            thread = threading.Thread(target=self._work_off, name=self.job.name, daemon=True)
            self.threads.append(thread)
            thread.start()

    def _work_off(self) -> None:
        try:
            has_more = self._take_turn(_ending.is_set)
            while has_more and not _ending.is_set():
                has_more = self.run(_ending.is_set)
        finally:
            connection.close()

    def _is_due(self) -> bool:
        try:
            if time.monotonic() < self.resting_until or (self.has_failed and setbacks.put_off_until(self.job.name)):
                return False
            return self.job.is_due()
        except Exception as error:
            self._note_failure(error)
            return False

    def _take_turn(self, should_stop: ShouldStop) -> bool:
        deadline = time.monotonic() + SECONDS_A_TURN
        try:
            with reporting_if_stuck(self.job):
                has_more = self.job.take_turn(lambda: should_stop() or time.monotonic() > deadline)
            if self.has_failed:
                setbacks.forget(self.job.name, setbacks.WHOLE)
                self.has_failed = False
        except Exception as error:
            self._note_failure(error)
            return False
        if self.job.queue in (Queue.RANK, Queue.FETCH):
            # Their batches leave holes of every size, which would add up over a long catching-up.
            return_freed_memory()
        if not has_more:
            self._rest(self.job.every.total_seconds())
        return has_more

    def _note_failure(self, error: Exception) -> None:
        is_database = isinstance(error, DatabaseError | InterfaceError)
        is_explained = is_database or isinstance(error, OperatorError)
        log.error("%s stopped: %s", self.job.title, error, exc_info=not is_explained)
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
        # The dashboard names these by itself.
        if setbacks.is_fault_of_the_site(error) and is_explained:
            self._rest(SECONDS_FOR_A_RESTART if is_database else SECONDS_FOR_A_REPAIR)
            return
        self.has_failed = True
        try:
            setbacks.put_off(self.job.name, setbacks.WHOLE, error, self.job.back_off)
        except (DatabaseError, InterfaceError):
            self._rest(SECONDS_FOR_A_REPAIR)

    def _rest(self, seconds: float) -> None:
        self.resting_until = time.monotonic() + seconds


class Worker:
    """The jobs of one queue in one process."""

    def __init__(self, queue: Queue, jobs: Sequence[Job] = _ALL_JOBS) -> None:
        self.queue = queue
        self.name = str(queue)
        self.runners = [Runner(job) for job in jobs if job.queue == queue]

    def wake(self, should_stop: ShouldStop = lambda: False) -> bool:
        """Start the jobs that have their own threads, and give one turn to the first of the others that has work."""
        with nullcontext() if self.queue == Queue.WEB else at_work(self.name):
            for runner in self.runners:
                if runner.job.threads:
                    runner.run_aside()
            return any(runner.run(should_stop) for runner in self.runners if not runner.job.threads)

    def start(self, stopping: threading.Event) -> threading.Thread:
        """Start a thread that wakes this worker again and again, until `stopping` is set."""

        def repeat() -> None:
            # A fetch that is due after a restart thus begins before any digest is composed.
            has_more = self.queue != Queue.RANK
            while not stopping.wait(0 if has_more else IDLE_SECONDS):
                has_more = self.wake(stopping.is_set)

        thread = threading.Thread(target=repeat, name=self.name, daemon=True)
        thread.start()
        return thread


def finish_turns() -> None:
    """Before the process ends, wait for the turns that cannot be repeated. No thread begins another."""
    _ending.set()
    for job in _ALL_JOBS:
        for thread in threading.enumerate() if job.finishes_its_turn else ():
            if thread.name == job.name:
                thread.join(job.longest_turn.total_seconds())
