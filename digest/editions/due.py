"""Who is due a digest, how far back it looks, and what serving it does to their schedule."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Q, QuerySet

from accounts.models import Subscriber
from digest.papers.catalogue import LONGEST_LOOK_BACK, WEEK, has_source_never_answered

# On a new site, a welcome digest waits this long for a source that has not answered yet.
WELCOME_PATIENCE = timedelta(hours=2)
# Papers that reached us late, or took off just after the last edition, get another chance.
OVERLAP = timedelta(days=2)
# So that a daily `send_digests --all` is not refused for starting a little earlier than yesterday.
LEEWAY = timedelta(hours=2)
_INTERVALS = {Subscriber.Frequency.DAILY: timedelta(days=1), Subscriber.Frequency.WEEKLY: WEEK}


@dataclass(frozen=True)
class Round:
    """One moment of composing. With `everyone`, all are due who were not served within their interval."""

    now: datetime
    everyone: bool = False

    def readers(self) -> QuerySet[Subscriber]:
        patience = WELCOME_PATIENCE if has_source_never_answered() else timedelta(0)
        due = Q(next_due_at__lte=self.now) | Q(welcome_due_at__lte=self.now - patience)
        if self.everyone:
            due |= Q(last_served_at=None)
            for frequency in _INTERVALS:
                due |= Q(frequency=frequency, last_served_at__lte=self._served_before(frequency))
        return Subscriber.objects.filter(due, state=Subscriber.State.ACTIVE)

    def is_scheduled(self, reader: Subscriber) -> bool:
        """False if only a welcome is due. When both are, one mail serves as both."""
        if reader.next_due_at and reader.next_due_at <= self.now:
            return True
        served_at = reader.last_served_at
        return self.everyone and (served_at is None or served_at <= self._served_before(reader.frequency))

    def first_day(self, reader: Subscriber) -> date:
        if reader.welcome_due_at or reader.last_served_at is None:
            return (self.now - WEEK).date()
        since = min(reader.last_served_at, self.now - reader.schedule.interval) - OVERLAP
        return max(since, self.now - LONGEST_LOOK_BACK).date()

    def mark_served(self, reader: Subscriber) -> None:
        """The caller saves, in the transaction that stores the edition."""
        if self.is_scheduled(reader):
            reader.last_served_at = self.now
            reader.next_due_at = reader.schedule.next_due(self.now, self.now)
        reader.welcome_due_at = None
        reader.last_sequence += 1

    def _served_before(self, frequency: str) -> datetime:
        return self.now - _INTERVALS[Subscriber.Frequency(frequency)] + LEEWAY
