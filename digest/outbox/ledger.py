"""Every change of a delivery's state. Each is one conditional UPDATE, so any number of senders can share the table.

The marks before and after a message is handed over are durable commits, so that no crash can have it sent twice.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, Concat
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import LEFT
from digest.errors import OperatorError
from digest.outbox.models import BULK, WAITING, Delivery, Pause
from digest.outbox.transport import Outcome
from digest.plumbing import hot_statements
from digest.plumbing.locks import lock
from digest.plumbing.logs import scrub

MAX_SENDERS = 64
FIRST_RETRY = timedelta(minutes=5)
LONGEST_RETRY = timedelta(hours=4)
JUST_NOW = timedelta(seconds=5)
LIFE_OF_A_RESEND = timedelta(days=1)
FAILURES_COUNT_FOR = timedelta(days=7)

State = Delivery.State
Kind = Delivery.Kind

# These two run for every message.
# The `|| ''` keeps the planner on the primary key, whatever its statistics say of the index on the state.
_CLAIM = """
    UPDATE outbox_delivery SET state = 'sending', sender = %s, attempted_at = %s, attempts = attempts + 1
    WHERE id = %s AND attempts = %s AND state || '' IN ('queued', 'deferred')
    AND EXISTS (SELECT 1 FROM accounts_subscriber AS reader WHERE reader.id = %s AND reader.email || reader.state = %s)
    AND (%s OR NOT EXISTS (SELECT 1 FROM outbox_pause))
"""
_SETTLE = """
    UPDATE outbox_delivery SET state = %s, reply = %s, provider_id = %s, sent_at = %s, not_before = %s
    WHERE id = %s AND attempts = %s AND state || '' IN ('sending', 'unknown', 'queued')
"""


@contextmanager
def sender_slot() -> Iterator[int | None]:
    """Take a numbered lock for as long as we send. Yields None if other senders use all of SEND_CONNECTIONS."""
    for slot in range(min(settings.SEND_CONNECTIONS or MAX_SENDERS, MAX_SENDERS)):
        with lock(f"sender-{slot}", wait=False) as taken:
            if taken:
                _give_up_on(slot)
                yield slot
                return
    if not settings.SEND_CONNECTIONS:
        raise OperatorError(f"{MAX_SENDERS} senders are already running. Start fewer mail workers.")
    yield None


def settle_dead_senders() -> None:
    for slot in set(Delivery.objects.filter(state=State.SENDING).values_list("sender", flat=True)):
        with lock(f"sender-{slot}", wait=False) as is_dead:
            if is_dead:
                _give_up_on(slot)


def has_another_just_sent(slot: int) -> bool:
    lately = Delivery.objects.filter(attempted_at__gt=timezone.now() - JUST_NOW, sent_at__isnull=False)
    return lately.exclude(sender=slot).exists()


def strike_if_pointless(delivery: Delivery) -> bool:
    """Cancel a message that is no longer wanted, or give up a stale one. False if it is neither."""
    if _is_wanted(delivery) and delivery.expires_at > timezone.now():
        return False
    row = Delivery.objects.filter(pk=delivery.pk, state__in=WAITING)
    if _is_wanted(delivery):
        give_up_stale(row)
    else:
        row.update(state=State.CANCELLED, reply="The subscriber no longer wants it.")
    return True


def claim(delivery: Delivery, slot: int, despite_pause: bool = False) -> bool:
    """Mark it as sending, unless it or its subscriber has changed since it was read, or sending is paused."""
    reader = delivery.subscriber
    unchanged = delivery.pk, delivery.attempts, reader.pk, reader.email + reader.state
    if not hot_statements.update(_CLAIM, slot, timezone.now(), *unchanged, despite_pause):
        return False
    delivery.attempts += 1
    return True


def settle(delivery: Delivery, outcome: Outcome) -> None:
    """Record what became of our own attempt, even if we were taken for dead meanwhile."""
    now = timezone.now()
    not_before = delivery.not_before
    if outcome.state == State.DEFERRED and not (outcome.is_drop and delivery.attempts == 1):
        not_before = now + min(FIRST_RETRY * 2 ** min(delivery.attempts - 1, 10), LONGEST_RETRY)
    result = outcome.state.value, outcome.reply, outcome.provider_id, now if outcome.state == State.SENT else None
    hot_statements.update(_SETTLE, *result, not_before, delivery.pk, delivery.attempts)


def give_up_stale(deliveries: QuerySet[Delivery]) -> None:
    stale = deliveries.filter(state__in=WAITING, expires_at__lte=timezone.now())
    if stale.exists():
        pause = Pause.objects.first()
        opening = "It grew stale before it could be sent. "
        # The cause may quote another reader's address, and this goes into each one's export.
        because = f"Sending was paused. {scrub(pause.cause)}" if pause else ""
        stale.filter(reply="").update(state=State.FAILED, reply=opening + because)
        stale.update(state=State.FAILED, reply=Concat(Value(opening, TextField()), "reply"))


def retry_deferred_now() -> None:
    now = timezone.now()
    Delivery.objects.filter(state=State.DEFERRED, not_before__gt=now).update(not_before=now)


def withdraw(deliveries: QuerySet[Delivery]) -> None:
    """Cancel the deliveries that have not gone, and make the links in the rest expire."""
    now = timezone.now()
    deliveries.filter(state__in=WAITING).update(state=State.CANCELLED, reply="It was withdrawn.")
    deliveries.filter(expires_at__gt=now).update(expires_at=now)


def worth_resending(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    """The deliveries that failed or are in doubt, unless they were replaced or are sure to bounce."""
    newer = Delivery.objects.filter(subscriber=OuterRef("subscriber"), kind=OuterRef("kind"), pk__gt=OuterRef("pk"))
    still_of_use = ~Exists(newer) & (Q(kind__in=BULK) | Q(expires_at__gt=timezone.now()))
    chosen = deliveries.filter(still_of_use, state__in=(State.UNKNOWN, State.FAILED))
    return chosen.exclude(subscriber__state=Subscriber.State.BOUNCED)


def recent_failures() -> QuerySet[Delivery]:
    # Naming every kind makes it a few ranges of the index.
    return Delivery.objects.filter(
        state=State.FAILED, kind__in=Kind.values, not_before__gt=timezone.now() - FAILURES_COUNT_FOR
    )


def unheeded_failures() -> QuerySet[Delivery]:
    """The recent failures that the operator may yet act on. A mistyped new address is its reader's affair."""
    newer = Delivery.objects.filter(subscriber=OuterRef("subscriber"), kind=OuterRef("kind"), pk__gt=OuterRef("pk"))
    failures = recent_failures().filter(~Exists(newer), is_dismissed=False, address="")
    return failures.exclude(subscriber__state__in=LEFT)


def dismiss_failures(failures: QuerySet[Delivery] | None = None) -> int:
    return (unheeded_failures() if failures is None else failures).update(is_dismissed=True)


def resend(deliveries: QuerySet[Delivery]) -> int:
    """Queue the deliveries that are worth resending, and return how many. Call it only when the operator asks."""
    now = timezone.now()
    chosen = worth_resending(deliveries)
    chosen.filter(kind__in=BULK, expires_at__lt=now + LIFE_OF_A_RESEND).update(expires_at=now + LIFE_OF_A_RESEND)
    asked = "The operator asked for it to be sent again."
    return chosen.update(state=State.QUEUED, not_before=now, is_dismissed=False, reply=asked)


def count_as_sent(deliveries: QuerySet[Delivery], because: str = "The operator counted it as sent.") -> int:
    in_doubt = deliveries.filter(state=State.UNKNOWN)
    return in_doubt.update(state=State.SENT, sent_at=Coalesce("attempted_at", "created_at"), reply=because)


def count_waiting_as_sent() -> int:
    """Mark all waiting bulk mail as sent, for a restored site whose predecessor went on sending after the backup."""
    waiting = Delivery.objects.filter(state__in=WAITING, kind__in=BULK)
    return waiting.update(state=State.SENT, sent_at=timezone.now(), reply="The operator counted it as sent.")


def mark_returned(deliveries: QuerySet[Delivery], cause: str) -> None:
    deliveries.update(state=State.FAILED, sent_at=Coalesce("sent_at", "attempted_at"), reply=f"It came back: {cause}")


def _is_wanted(delivery: Delivery) -> bool:
    reader = delivery.subscriber
    if delivery.kind in (Kind.DIGEST, Kind.ALERT):
        return reader.state == Subscriber.State.ACTIVE
    if delivery.kind == Kind.INVITATION:
        return reader.state == Subscriber.State.PENDING
    # Someone who left may sign up again.
    return reader.left_at is None or reader.left_at <= delivery.created_at


def _give_up_on(slot: int | None) -> None:
    Delivery.objects.filter(state=State.SENDING, sender=slot).update(
        state=State.UNKNOWN, reply="The sender stopped while handing it over; it may or may not have arrived."
    )
