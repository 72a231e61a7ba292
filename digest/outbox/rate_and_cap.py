"""SEND_RATE and DAILY_CAP, held across all senders by one locked row."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from digest.outbox import send_queue
from digest.outbox.models import BULK, LINKS, Delivery, Pace

DAY = timedelta(days=1)
# Digests leave this much of the cap, or nobody could sign in on the day they go out.
SHARE_FOR_LINKS = 0.05
RECOUNT_AFTER = timedelta(minutes=1)


def kinds_within_cap() -> list[str]:
    """The kinds of mail that the daily cap still has room for, in the order in which they go."""
    if not settings.DAILY_CAP:
        return [*LINKS, *BULK]
    with transaction.atomic():
        pace = _locked_pace()
        return [kind for kind in (*LINKS, *BULK) if _has_room(pace, kind)]


def describe_cap() -> str:
    """A sentence on the mail that is waiting because of the daily cap. Empty if none is."""
    held = settings.DAILY_CAP and send_queue.due().exclude(kind__in=kinds_within_cap()).count()
    if not held:
        return ""
    return f"{held:,} waiting for the DAILY_CAP of {settings.DAILY_CAP:,} in 24 hours, and given up if they grow stale."


def batch_size() -> int:
    """How many messages to read at once: no more than can go in a few seconds, or the rest is read for nothing."""
    return min(send_queue.BLOCK, (settings.SEND_RATE or 60 * send_queue.BLOCK) // 30 + 1)


def seconds_to_next_turn() -> float:
    return _seconds_to_wait(Pace.objects.first() or Pace()) if settings.SEND_RATE else 0


def in_turn(kind: str, claim: Callable[[], bool]) -> bool:
    """Make the claim if the limits allow it just now, and count it in the same transaction."""
    if not (settings.SEND_RATE or settings.DAILY_CAP):
        return claim()
    with transaction.atomic():
        pace = _locked_pace()
        if _seconds_to_wait(pace) or not _has_room(pace, kind):
            return False
        # Another sender may be waiting for this turn with a link in its hand.
        if (kind in BULK and settings.SEND_RATE and send_queue.is_link_due()) or not claim():
            return False
        pace.last_turn_at = timezone.now()
        pace.in_last_day += 1
        pace.save()
    return True


def _locked_pace() -> Pace:
    return Pace.objects.select_for_update().get_or_create(pk=1)[0]


def _seconds_to_wait(pace: Pace) -> float:
    """Seconds until the next message may go. Turns are evenly spaced, so no span of a minute exceeds the rate."""
    if not (settings.SEND_RATE and pace.last_turn_at):
        return 0
    # The absolute value keeps a clock that was set back from stopping the mail.
    return float(max(60 / settings.SEND_RATE - abs((timezone.now() - pace.last_turn_at).total_seconds()), 0))


def _has_room(pace: Pace, kind: str) -> bool:
    if not settings.DAILY_CAP:
        return True
    now = timezone.now()
    cap = settings.DAILY_CAP - (int(settings.DAILY_CAP * SHARE_FOR_LINKS) if kind in BULK else 0)
    if pace.counted_at is None or abs(now - pace.counted_at) >= RECOUNT_AFTER:
        pace.in_last_day = Delivery.objects.filter(attempted_at__gt=now - DAY).count()
        pace.counted_at = now
        pace.save()
    return bool(pace.in_last_day < cap)
