from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.schedule import Schedule

ZONES = ["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Kiritimati"]
schedules = st.builds(Schedule, st.none() | st.integers(0, 6), st.integers(0, 23), st.sampled_from(ZONES).map(ZoneInfo))
moments = st.integers(0, 3 * 365 * 86400).map(lambda seconds: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(0, seconds))


@pytest.mark.parametrize(
    ("weekday", "hour", "now", "due"),
    [
        (0, 8, "2026-03-25T12:00Z", "2026-03-30T06:00Z"),
        (None, 2, "2026-03-28T12:00Z", "2026-03-29T01:00Z"),  # 02:00 does not exist.
        (None, 2, "2026-10-25T00:00Z", "2026-10-26T01:00Z"),  # 02:00 comes twice.
        (0, 8, "2026-12-28T07:00Z", "2027-01-04T07:00Z"),  # Week 53.
    ],
)
def test_readers_are_due_by_their_own_clock(weekday, hour, now, due):
    schedule = Schedule(weekday, hour, ZoneInfo("Europe/Berlin"))
    assert schedule.next_due(datetime.fromisoformat(now)) == datetime.fromisoformat(due)


@given(schedules, moments)
def test_slots_follow_each_other_an_interval_apart(schedule, now):
    first = schedule.next_due(now)
    second = schedule.next_due(first, last_served_at=first)
    assert now < first <= now + schedule.interval + timedelta(hours=1)
    assert abs(second - first - schedule.interval) <= timedelta(hours=1)
    assert first.astimezone(schedule.zone).hour in (schedule.hour, schedule.hour + 1)
    assert schedule.weekday in (None, first.astimezone(schedule.zone).weekday())


@given(schedules, moments)
def test_a_late_edition_is_not_followed_at_once_by_the_next(schedule, served_at):
    gap = schedule.next_due(served_at, served_at) - served_at
    assert schedule.interval / 2 < gap <= schedule.interval * 1.5 + timedelta(hours=1)
