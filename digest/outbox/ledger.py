"""Every change of a delivery's state. Each is one conditional UPDATE, so any number of senders can share the table."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import mark_bounced
from digest.errors import OperatorError
from digest.locks import lock
from digest.outbox.models import WAITING, Delivery
from digest.outbox.transport import Outcome

MAX_SENDERS = 64
FIRST_RETRY = timedelta(minutes=5)
LONGEST_RETRY = timedelta(hours=4)

State, Kind = Delivery.State, Delivery.Kind


@contextmanager
def sender_slot() -> Iterator[int]:
    """Take a numbered lock for as long as we send, after settling what dead senders left."""
    for slot in set(Delivery.objects.filter(state=State.SENDING).values_list("sender", flat=True)):
        with lock(f"sender-{slot}", wait=False) as is_dead:
            if is_dead:
                _give_up_on(slot)
    for slot in range(MAX_SENDERS):
        with lock(f"sender-{slot}", wait=False) as taken:
            if taken:
                _give_up_on(slot)
                yield slot
                return
    raise OperatorError(f"{MAX_SENDERS} senders are already running. Start fewer mail workers.")


def has_work() -> bool:
    return _due().exists() or Delivery.objects.filter(state=State.SENDING).exists()


def next_batch(size: int) -> list[Delivery]:
    """Someone is waiting for a link, so those go first."""
    for kind in (Kind.SIGN_IN, Kind.CONFIRMATION, Kind.NEW_ADDRESS, Kind.DIGEST, Kind.INVITATION):
        if batch := list(_due().filter(kind=kind).select_related("subscriber").order_by("not_before")[:size]):
            return batch
    return []


def claim(delivery: Delivery, slot: int) -> bool:
    """Mark it as sending unless another sender has; cancel it if it is stale or no longer wanted."""
    # If the address has changed since the batch was read, the next batch takes the message with the new one.
    same_address = Subscriber.objects.filter(pk=OuterRef("subscriber_id"), email=delivery.subscriber.email)
    row = _due().filter(Exists(same_address), pk=delivery.pk)
    fresh = row.filter(expires_at__gt=timezone.now())
    if fresh.filter(_is_wanted(delivery)).update(state=State.SENDING, sender=slot, attempts=F("attempts") + 1):
        delivery.attempts += 1
        return True
    fresh.filter(~_is_wanted(delivery)).update(state=State.CANCELLED, reply="The subscriber no longer wants it.")
    row.filter(expires_at__lte=timezone.now()).update(
        state=State.FAILED, reply=f"It grew stale before it could be sent. {delivery.reply}".strip()
    )
    return False


@transaction.atomic
def settle(delivery: Delivery, outcome: Outcome) -> None:
    now = timezone.now()
    changes: dict[str, object] = {"state": outcome.state, "reply": outcome.reply}
    if outcome.state == State.SENT:
        changes["sent_at"] = now
    elif outcome.state == State.DEFERRED:
        changes["not_before"] = now + min(FIRST_RETRY * 2 ** min(delivery.attempts - 1, 10), LONGEST_RETRY)
    Delivery.objects.filter(pk=delivery.pk).update(**changes)
    if outcome.bad_address and not delivery.address:
        mark_bounced(delivery.subscriber_id)


def put_back(delivery: Delivery, cause: str, slot: int) -> None:
    """The server was at fault, so the message keeps its place in the queue and shows the cause."""
    ours = Q(state__in=WAITING) | Q(state=State.SENDING, sender=slot)
    Delivery.objects.filter(ours, pk=delivery.pk).update(state=State.DEFERRED, reply=cause)


def withdraw(deliveries: QuerySet[Delivery]) -> None:
    """Those that have not gone are cancelled, and the links in the rest expire."""
    now = timezone.now()
    deliveries.filter(state__in=WAITING).update(state=State.CANCELLED, reply="It was withdrawn.")
    deliveries.filter(expires_at__gt=now).update(expires_at=now)


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state__in=WAITING, not_before__lte=timezone.now())


def _is_wanted(delivery: Delivery) -> Exists:
    # A subquery and not a join: PostgreSQL then checks the delivery's own state again after waiting for its row.
    subscriber = Subscriber.objects.filter(pk=OuterRef("subscriber_id"))
    if delivery.kind == Kind.DIGEST:
        return Exists(subscriber.filter(state=Subscriber.State.ACTIVE))
    if delivery.kind == Kind.INVITATION:
        return Exists(subscriber.filter(state=Subscriber.State.PENDING))
    # Someone who left may sign up again.
    return Exists(subscriber.filter(Q(left_at=None) | Q(left_at__lte=OuterRef("created_at"))))


def _give_up_on(slot: int | None) -> None:
    Delivery.objects.filter(state=State.SENDING, sender=slot).update(
        state=State.UNKNOWN, reply="The sender stopped while handing it over; it may or may not have arrived."
    )
