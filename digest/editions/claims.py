"""Share out the readers who are due among the workers that compose.

Ranking takes seconds and runs outside any transaction, so row locks cannot hold a batch. A worker writes down the range
of ids that it took, and holds a lock that ends with its process. Claims only save work: storing checks who is due.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db.models import QuerySet

from accounts.models import Subscriber
from digest.editions.models import Claim
from digest.plumbing.locks import lock


@contextmanager
def claimed(due: QuerySet[Subscriber], most: int) -> Iterator[list[Subscriber]]:
    """Claim and yield the first `most` due readers for whom no living worker is composing."""
    with ExitStack() as held:
        with lock("claim"):
            living = _living_claims()
            if readers := list(unclaimed(due).order_by("pk")[:most]):
                seat = min(set(range(len(living) + 1)) - {claim.seat for claim in living})
                held.enter_context(lock(f"composer-{seat}"))
                Claim.objects.create(seat=seat, first_id=readers[0].pk, last_id=readers[-1].pk)
        yield readers


def unclaimed(due: QuerySet[Subscriber]) -> QuerySet[Subscriber]:
    for ids in Claim.objects.values_list("first_id", "last_id"):
        due = due.exclude(pk__range=ids)
    return due


def _living_claims() -> list[Claim]:
    """The claims whose worker is still composing. The others are deleted: their worker has finished or died."""
    living = []
    for claim in Claim.objects.all():
        with lock(f"composer-{claim.seat}", wait=False) as is_free:
            if is_free:
                claim.delete()
            else:
                living.append(claim)
    return living
