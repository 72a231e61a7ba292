"""Who is due a digest."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Coalesce, Least
from django.utils import timezone

from accounts.models import Subscriber
from digest.papers.catalogue import WEEK, has_source_never_answered
from digest.plumbing.setbacks import Work, put_off_ids
from digest.told.window import windows

# On a new site, a welcome digest waits this long for a source that has not answered yet.
WELCOME_PATIENCE = timedelta(hours=2)
# So that a daily `send_digests --all` is not refused for starting a little earlier than yesterday.
LEEWAY = timedelta(hours=2)
_INTERVALS = {Subscriber.Frequency.DAILY: timedelta(days=1), Subscriber.Frequency.WEEKLY: WEEK}


@dataclass(frozen=True)
class Round:
    """One moment of composing. With `everyone`, all are due who were not served within their interval."""

    now: datetime
    everyone: bool = False
    with_welcomes: bool = True
    with_scheduled: bool = True
    lacks_sources: bool = False
    # Welcomes alone, from a week that is not embedded yet.
    is_early: bool = False

    def readers(self) -> QuerySet[Subscriber]:
        due = Q(pk__in=[])
        if self.with_welcomes:
            patience = WELCOME_PATIENCE if has_source_never_answered() else timedelta(0)
            due |= Q(welcome_due_at__lte=self.now - patience)
        if self.with_scheduled:
            due |= Q(next_due_at__lte=self.now)
        if self.with_scheduled and self.everyone:
            due |= Q(last_served_at=None)
            for frequency in _INTERVALS:
                due |= Q(frequency=frequency, last_served_at__lte=self._served_before(frequency))
        return Subscriber.objects.filter(due, state=Subscriber.State.ACTIVE).exclude(pk__in=put_off_ids(Work.COMPOSING))

    def is_scheduled(self, reader: Subscriber) -> bool:
        """Whether the reader is due a regular digest, and not only a welcome.

        When both are due, one mail serves as both.
        """
        if reader.next_due_at and reader.next_due_at <= self.now:
            return True
        served_at = reader.last_served_at
        return self.everyone and (served_at is None or served_at <= self._served_before(reader.frequency))

    def first_days(self, readers: Sequence[Subscriber]) -> list[date]:
        return [window.first_day for window in windows(readers, self.now)]

    def _served_before(self, frequency: str) -> datetime:
        return self.now - _INTERVALS[Subscriber.Frequency(frequency)] + LEEWAY


def welcomes_waiting_for_a_source() -> QuerySet[Subscriber]:
    held = Subscriber.objects.filter(
        state=Subscriber.State.ACTIVE, welcome_due_at__gt=timezone.now() - WELCOME_PATIENCE
    )
    return held if has_source_never_answered() else held.none()


def not_served_lately() -> QuerySet[Subscriber]:
    return Round(timezone.now(), everyone=True, with_welcomes=False).readers()


def make_everyone_due(readers: QuerySet[Subscriber] | None = None) -> int:
    """Make due these readers, or all whom `send_digests --all` would serve, for the schedule to compose.

    Returns how many will be served.
    """
    return _make_due(not_served_lately() if readers is None else readers, timezone.now())


def keep_put_off_due(now: datetime) -> None:
    """Make due the readers whose composing was put off.

    They were due only by `--all`, and the schedule must still come back to them.
    """
    _make_due(Subscriber.objects.filter(pk__in=put_off_ids(Work.COMPOSING)), now)


def _make_due(readers: QuerySet[Subscriber], now: datetime) -> int:
    return readers.update(next_due_at=Least(Coalesce("next_due_at", Value(now)), Value(now)))
