"""How a room declares its unattended work. `digest/jobs/schedule.py` lists the jobs, and workers run them."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from django.db.models import QuerySet
from django.utils.text import capfirst

from digest.errors import ServiceError
from digest.plumbing import setbacks
from digest.plumbing.locks import lock
from digest.plumbing.models import Setback
from digest.plumbing.setbacks import BackOff

# Enough to reach past the rows that other threads are working on.
ROWS_LOOKED_AT = 50

ShouldStop = Callable[[], bool]

log = logging.getLogger(__name__)


class Queue(StrEnum):
    # Outside services, and housekeeping.
    FETCH = "fetch"
    # All that needs the model.
    RANK = "rank"
    MAIL = "mail"
    # No queue of Celery's: these jobs run in each process that serves pages.
    WEB = "web"


@dataclass(frozen=True, kw_only=True)
class Job:
    # For the dashboard and the log, such as "reading bounces".
    name: str
    queue: Queue
    # Whether anything is due. It asks only the database.
    due: Callable[[], Any] = lambda: True
    # One turn: a few seconds of what is due, safe to repeat. It returns a true value if there may be more.
    run: Callable[[ShouldStop], object]
    # The rest after a turn that left nothing more to do.
    every: timedelta = timedelta(0)
    # The wait after the job, or one of its items, has failed.
    back_off: BackOff = setbacks.USUAL_BACK_OFF
    # A job that waits for an outside service must have some. The others take turns in their queue's one thread.
    threads: int = 0
    # A longer turn is shown to the operator as stuck.
    longest_turn: timedelta = timedelta(minutes=15)
    # A shutdown waits for its threads, since a turn that is cut off cannot be repeated.
    finishes_its_turn: bool = False
    # What the dashboard calls one of its items, and several.
    items: tuple[str, str] = ("item", "items")

    @property
    def title(self) -> str:
        return capfirst(str(self.name))

    def is_due(self) -> bool:
        return bool(self.due())

    def take_turn(self, should_stop: ShouldStop = lambda: False) -> bool:
        return bool(self.run(should_stop))

    def failed_items(self) -> QuerySet[Setback]:
        return setbacks.unresolved(self.name).exclude(item=setbacks.WHOLE)


@dataclass(frozen=True, kw_only=True)
class JobByRow(Job):
    """A job whose every turn takes one row. A row that raises an error is put off, and the others go on."""

    # The rows, in the order in which to take them.
    due: Callable[[], QuerySet]
    run: Callable[[Any], object]
    # Rows with the same value in this field are never worked on at the same time.
    owner: str = "pk"

    def is_due(self) -> bool:
        return self._waiting().exists()

    def take_turn(self, should_stop: ShouldStop = lambda: False) -> bool:
        for pk, owner in self._waiting().values_list("pk", self.owner)[:ROWS_LOOKED_AT]:
            with self.lock_for(owner, wait=False) as taken:
                # Another thread may just have finished it.
                if taken and (row := self._waiting().filter(pk=pk).first()):
                    self._attempt(row)
                    return True
        return False

    def failed_items(self) -> QuerySet[Setback]:
        return super().failed_items().filter(item__in=self.due().values("pk"))

    def lock_for(self, owner: object, wait: bool = True) -> AbstractContextManager[bool]:
        return lock(f"{self.name} {owner}", wait)

    def _waiting(self) -> QuerySet:
        return self.due().exclude(pk__in=setbacks.put_off_ids(self.name))

    def _attempt(self, row: Any) -> None:
        try:
            self.run(row)
        except Exception as error:
            if setbacks.is_fault_of_the_site(error):
                raise
            is_explained = isinstance(error, ServiceError)
            log.warning(
                "%s failed for %s %s: %s",
                self.title,
                self.items[0],
                row.pk,
                setbacks.describe(error),
                exc_info=not is_explained,
            )
            setbacks.put_off(self.name, row.pk, error, self.back_off)
        else:
            setbacks.forget(self.name, row.pk)
