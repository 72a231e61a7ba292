"""The days that a digest covers.

The window is worked out here alone, for any due time, and the edition stores it. "Why" asks about the time at which the
next digest is due. Ranking takes the day of the newest paper for today, so the clock alone does not change that answer.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import F, Q
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import SUBSCRIBED
from digest.outbox.models import NEVER_SENT
from digest.papers.catalogue import LONGEST_LOOK_BACK, WEEK
from digest.told.models import Edition

# Papers that reached us late, or took off just after the last edition, get another chance.
OVERLAP = timedelta(days=2)
# No schedule, change of schedule or late sending leaves a longer gap between two digests.
LONGEST_USUAL_GAP: dict[str, timedelta] = {"daily": timedelta(days=3), "weekly": timedelta(days=11)}


@dataclass(frozen=True)
class Window:
    # The digest is picked from the papers listed since this day.
    first_day: date
    # It counts as new those stored since this moment. In a first digest, all are.
    new_since: datetime | None = None
    covers_an_absence: bool = False


def a_week_ago() -> date:
    return (timezone.now() - WEEK).date()


def next_digest_at(reader: Subscriber) -> datetime:
    """When the reader's next digest will be made; now, for a reader who has left."""
    is_scheduled = reader.state in SUBSCRIBED and not reader.welcome_due_at
    return max(timezone.now(), reader.next_due_at) if is_scheduled and reader.next_due_at else timezone.now()


def next_window(reader: Subscriber) -> Window:
    return windows([reader], next_digest_at(reader))[0]


def windows(readers: Sequence[Subscriber], made_at: datetime) -> list[Window]:
    """For each reader, the window of a next digest that is made at that time. It takes one query."""
    recent = Edition.objects.filter(subscriber__in=readers, created_at__gt=made_at - LONGEST_LOOK_BACK)
    with_gaps = recent.filter(Q(delivery__state__in=NEVER_SENT) | Q(lacked_sources=True)).values("subscriber")
    needed = Q(sequence=F("subscriber__last_sequence")) | Q(pk__in=recent.filter(subscriber__in=with_gaps))
    editions = Edition.objects.filter(needed, subscriber__in=readers).order_by("-sequence")
    fields = "subscriber", "created_at", "frequency", "first_day", "new_since", "lacked_sources", "delivery__state"
    by_reader = defaultdict(list)
    for edition in editions.values_list(*fields, named=True):
        by_reader[edition.subscriber].append(edition)
    return [_window(reader, by_reader[reader.pk], made_at) for reader in readers]


def _window(reader: Subscriber, editions: Sequence[Any], made_at: datetime) -> Window:
    """`editions` are the reader's last one, and before it all that may have left days uncovered."""
    due_at = made_at if reader.welcome_due_at else min(reader.next_due_at or made_at, made_at)
    joined_at = max(reader.added_at, reader.confirmed_at or reader.added_at)
    last = next((one for one in editions if one.delivery__state not in NEVER_SENT), None)
    if last:
        told_at = last.created_at
    elif editions:
        told_at = editions[-1].new_since
    else:
        # Editions are deleted in time, and an imported reader has none.
        told_at = reader.last_served_at
    start = min(told_at - OVERLAP, due_at - reader.schedule.interval) if told_at else min(joined_at, due_at - WEEK)
    earliest = (made_at - LONGEST_LOOK_BACK).date()
    first_day = max(earliest, min([start.date(), *_uncovered_days(editions, earliest)]))
    usual_gap = max(LONGEST_USUAL_GAP[one.frequency] for one in (reader, last or reader))
    # A first digest follows no absence, unless the reader has waited for it here.
    away_since = told_at if told_at and reader.last_sequence else joined_at
    if made_at - away_since > usual_gap and not reader.welcome_due_at:
        return Window(first_day, away_since, covers_an_absence=True)
    return Window(first_day, told_at if reader.last_sequence else None)


def _uncovered_days(editions: Sequence[Any], earliest: date) -> list[date]:
    """The first days of the editions that did not go out or lacked a source, unless a later one has covered them."""
    days = []
    covered_from = date.max
    for edition in editions:
        first_day = max(earliest, edition.first_day or (edition.created_at - WEEK - OVERLAP).date())
        if not (edition.lacked_sources or edition.delivery__state in NEVER_SENT):
            covered_from = min(covered_from, first_day)
        elif first_day < covered_from:
            days.append(first_day)
    return days
