"""One item that raises an error is put off and reported, and the rest of its batch goes on."""

import logging
import random
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from enum import StrEnum
from typing import TypeVar

from django.db import InterfaceError, OperationalError
from django.db.models import Model, QuerySet
from django.utils import timezone

from digest.errors import OperatorError
from digest.plumbing.logs import scrub
from digest.plumbing.models import Setback

RETRY_AFTER = timedelta(minutes=30)
# If so many items, taken at random, fail before one succeeds, the fault is not theirs.
MOST_IN_VAIN = 20
LONGEST_ERROR = 300
WHOLE = 0
# Faults of the database, the set-up or the machine, which any item would meet.
NOT_THE_ITEMS = (OperationalError, InterfaceError, OperatorError, MemoryError)

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)

log = logging.getLogger(__name__)


class Work(StrEnum):
    COMPOSING = "composing"
    EMBEDDING = "embedding"
    CHECKING = "checking"


def sparing_the_rest(items: Sequence[Item], act: Callable[[Sequence[Item]], object]) -> list[tuple[Item, Exception]]:
    """Act on all at once if possible, and else on ever smaller parts. Returns the items that fail even alone.

    `act` must do all of a part or none of it.
    """
    failures: list[tuple[Item, Exception]] = []
    has_succeeded = False
    parts = [list(items)]
    while parts:
        part = parts.pop()
        try:
            act(part)
            has_succeeded = True
        except NOT_THE_ITEMS:
            raise
        except Exception as error:
            if len(part) > 1:
                random.shuffle(part)
                parts += [part[: len(part) // 2], part[len(part) // 2 :]]
            elif not part or (len(failures) >= MOST_IN_VAIN and not has_succeeded):
                raise
            else:
                failures.append((part[0], error))
    return failures


def try_each(acts: Iterable[Callable[[], object]]) -> None:
    """Raises the first error, but only once all have had their turn."""
    errors = []
    for act in acts:
        try:
            act()
        except NOT_THE_ITEMS:
            raise
        except Exception as error:
            errors.append(error)
    if errors:
        raise errors[0]


def putting_off_failures(work: Work, rows: Sequence[Row], act: Callable[[Sequence[Row]], object]) -> int:
    """Returns how many were put off."""
    failures = sparing_the_rest(rows, act)
    for row, error in failures:
        log.error("%s failed for %s %s", work.capitalize(), row._meta.verbose_name, row.pk, exc_info=error)
        put_off(work, row.pk, error)
    return len(failures)


def put_off(work: str, item: int, error: Exception, wait: timedelta = RETRY_AFTER) -> None:
    found = {"error": describe(error), "retry_at": timezone.now() + wait}
    Setback.objects.update_or_create(work=work, item=item, defaults=found)


def describe(error: Exception) -> str:
    words = str(error) if isinstance(error, OperatorError) else f"{type(error).__name__}: {error}"
    return scrub(" ".join(words.replace("\0", "").split())[:LONGEST_ERROR]).rstrip(".")


def standing() -> QuerySet[Setback]:
    return Setback.objects.filter(retry_at__gt=timezone.now())


def put_off_ids(work: Work) -> QuerySet[Setback, int]:
    return standing().filter(work=work).values_list("item", flat=True)


def forget(work: str, item: int) -> None:
    Setback.objects.filter(work=work, item=item).delete()


def retry_now() -> int:
    return standing().exclude(item=WHOLE).delete()[0]


def purge_past() -> None:
    Setback.objects.filter(retry_at__lte=timezone.now()).delete()
