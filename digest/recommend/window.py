"""How far back a reader's digest looks."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.models import Edition
from digest.outbox.models import NEVER_SENT
from digest.papers.catalogue import LONGEST_LOOK_BACK, WEEK

# Papers that reached us late, or took off just after the last edition, get another chance.
OVERLAP = timedelta(days=2)


def a_week_ago() -> date:
    return (timezone.now() - WEEK).date()


def first_days(readers: Sequence[Subscriber], now: datetime) -> list[date]:
    """For each reader, the first day whose papers their next digest is picked from.

    The days that an edition missed, by not going out or by lacking a source, fall to the next one.
    """
    incomplete = Edition.objects.filter(Q(delivery__state__in=NEVER_SENT) | Q(lacked_sources=True))
    recent = incomplete.filter(subscriber__in=readers, created_at__gt=now - LONGEST_LOOK_BACK)
    made_at = {(row[0], row[1]): row[2] for row in recent.values_list("subscriber", "sequence", "created_at")}
    return [_first_day(reader, made_at, now) for reader in readers]


def _first_day(reader: Subscriber, incomplete: dict[tuple[int, int], datetime], now: datetime) -> date:
    interval = reader.schedule.interval
    if reader.welcome_due_at:
        return (now - WEEK).date()
    if reader.last_served_at:
        since = min(reader.last_served_at, now - interval) - OVERLAP
    else:
        since = min(reader.next_due_at or now, now) - WEEK
    sequence = reader.last_sequence
    while made_at := incomplete.get((reader.pk, sequence)):
        since = min(since, made_at - interval - OVERLAP)
        sequence -= 1
    return max(since, now - LONGEST_LOOK_BACK).date()
