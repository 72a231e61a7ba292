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


@given(schedules, schedules, moments, st.floats(0, 1, exclude_max=True))
def test_a_change_of_schedule_or_zone_neither_doubles_nor_skips(old, new, start, part_way):
    served_at = old.next_due(start)
    promised = old.next_due(served_at, served_at)
    now = served_at + (promised - served_at) * part_way
    due = new.taking_over(promised, now, served_at)
    assert now <= due
    assert min(old.interval, new.interval) / 2 < due - served_at <= max(promised - served_at, new.interval * 1.5)
    assert due in (promised, new.next_due(now, served_at))


@pytest.mark.parametrize(
    ("now", "zone", "due"),
    [
        ("2026-01-12T07:30Z", "Asia/Tokyo", "2026-01-12T08:00Z"),  # Monday's hour has already passed there.
        ("2026-01-12T07:30Z", "America/Lima", "2026-01-12T13:00Z"),
        ("2026-01-12T09:00Z", "America/Lima", "2026-01-12T08:00Z"),  # It is owed.
        ("2026-01-05T09:00Z", "America/Lima", "2026-01-12T13:00Z"),  # Not again today.
    ],
)
def test_moving_to_another_zone_around_ones_hour(now, zone, due):
    served_at, promised = datetime(2026, 1, 5, 8, tzinfo=UTC), datetime(2026, 1, 12, 8, tzinfo=UTC)
    moved = Schedule(0, 8, ZoneInfo(zone)).taking_over(promised, datetime.fromisoformat(now), served_at)
    assert moved == datetime.fromisoformat(due)
