"""When a reader is due, by the clock on their own wall."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Schedule:
    # Monday is 0; None means every day.
    weekday: int | None
    hour: int
    zone: ZoneInfo

    def __str__(self) -> str:
        day = "day" if self.weekday is None else WEEKDAYS[self.weekday]
        return f"every {day} at {self.hour:02}:00 ({self.zone.key.replace('_', ' ')})"

    @property
    def interval(self) -> timedelta:
        return timedelta(days=1 if self.weekday is None else 7)

    def next_due(self, now: datetime, last_served_at: datetime | None = None) -> datetime:
        """The first slot after now that does not follow hard on a late, early or rescheduled edition."""
        after = max(now, last_served_at + self.interval / 2) if last_served_at else now
        day = after.astimezone(self.zone).date()
        while True:
            # An hour that the clocks skip falls an hour later; one that they repeat counts once.
            slot = datetime.combine(day, time(self.hour), self.zone).astimezone(UTC)
            if slot > after and self.weekday in (None, day.weekday()):
                return slot
            day += timedelta(days=1)

    def taking_over(self, promised: datetime, now: datetime, last_served_at: datetime | None) -> datetime:
        """When a reader who changes to this schedule is due. The old time stands if they would miss an edition."""
        slot = self.next_due(now, last_served_at)
        would_skip = last_served_at is not None and slot - last_served_at > 1.5 * self.interval
        return min(promised, slot) if promised <= now or would_skip else slot
