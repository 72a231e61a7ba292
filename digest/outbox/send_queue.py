"""Which of the waiting messages a sender takes next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, product

from django.db.models import Q, QuerySet
from django.utils import timezone

from digest.outbox.models import LINKS, WAITING, Delivery
from digest.plumbing.locks import lock

# Messages whose ids fall in one block are one sender's at a time, so that none is rendered twice.
BLOCK = 200
_LOCKS = 256


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state__in=WAITING, not_before__lte=timezone.now())


def is_link_due() -> bool:
    return due().filter(kind__in=LINKS).exists()


@contextmanager
def next_batch(kinds: Sequence[str], size: int) -> Iterator[list[Delivery]]:
    """Messages of the first kind that has any, and that no other sender is working on."""
    for ids in _blocks(kinds):
        with lock(f"block-{ids[0] // BLOCK % _LOCKS}", wait=False) as taken:
            if taken and (batch := _still_due(ids[:size])):
                yield batch
                return
    yield []


def one_for_a_trial(kinds: Sequence[str]) -> list[Delivery]:
    """A random due message to try during a pause, an untried one if possible.

    It is taken from anywhere, since the head of the queue may be a run of bad addresses.
    """
    for among in (Q(attempts=0, kind__in=LINKS), Q(attempts=0), Q()):
        if ids := list(due().filter(among, kind__in=kinds).order_by("?").values_list("pk", flat=True)[:1]):
            return _still_due(ids)
    return []


def _blocks(kinds: Sequence[str]) -> Iterator[list[int]]:
    # One state and one kind at a time is a range of the index, so a long queue is never sorted.
    for kind, state in product(kinds, WAITING):
        rows = Delivery.objects.filter(state=state, kind=kind, not_before__lte=timezone.now()).order_by("not_before")
        for start in count(step=4 * BLOCK):
            blocks: dict[int, list[int]] = {}
            for pk in rows.values_list("pk", flat=True)[start : start + 4 * BLOCK]:
                blocks.setdefault(pk // BLOCK, []).append(pk)
            if not blocks:
                break
            yield from blocks.values()


def _still_due(ids: Sequence[int]) -> list[Delivery]:
    rows = Delivery.objects.filter(pk__in=ids).select_related("subscriber").order_by("pk")
    now = timezone.now()
    return [row for row in rows if row.state in WAITING and row.not_before <= now]
