"""Digests over weeks of a moving clock, with sources and a mail server that come and go."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from accounts.models import Subscriber
from accounts.states import save_preferences
from digest.jobs.monitoring.alerts import alert_operator
from digest.jobs.monitoring.status import collect_status
from digest.outbox import pausing
from digest.papers.models import SourceState
from digest.told.models import Edition
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.smtp import body


def run_due():
    return send_digests(everyone=False)


def fetched(ago):
    SourceState.objects.update_or_create(name="arxiv", defaults={"succeeded_at": datetime.now(UTC) - ago})


@pytest.mark.parametrize("start", ["2026-10-14T12:00Z", "2026-12-16T12:00Z"], ids=["clocks change", "week 53"])
def test_each_reader_is_served_once_a_week_at_their_own_hour(db, clock, start):
    clock.move_to(datetime.fromisoformat(start))
    zones = ["Europe/Berlin", "America/New_York", "Pacific/Auckland"]
    readers = [
        make_reader(f"{number}@example.org", weekday=6, hour=9, timezone=zone) for number, zone in enumerate(zones)
    ]
    for number in range(12):
        clock.move_to(Subscriber.objects.earliest("next_due_at").next_due_at)
        make_paper(f"2610.{number:05}", "Galaxy formation")
        assert (run_due().total, run_due().total) == (1, 0)
    for reader in readers:
        times = [one.created_at.astimezone(reader.schedule.zone) for one in reader.editions.order_by("sequence")]
        assert {(time.weekday(), time.hour, time.minute) for time in times} == {(6, 9, 0)}
        assert [(later.date() - earlier.date()).days for earlier, later in pairwise(times)] == [7] * 3


def test_a_change_saved_just_after_the_edition_was_made_brings_no_second(sample_papers, clock):
    reader = make_reader()
    clock.move_to(reader.next_due_at)
    run_due()
    reader.hour = 9
    save_preferences(reader, ["hour"])
    clock.shift(timedelta(hours=1))
    assert run_due().total == 0


def test_a_change_made_while_the_edition_is_overdue_does_not_lose_it(sample_papers, clock):
    reader = make_reader()
    clock.move_to(reader.next_due_at + timedelta(minutes=5))
    reader.weekday = 6
    save_preferences(reader, ["weekday"])
    assert run_due().queued == 1


def test_three_weeks_without_mail_make_one_digest_that_covers_them(db, clock, mailoutbox):
    reader, first = make_reader(), make_paper("2603.00001", "Galaxy formation at first")
    pausing.pause_until_resumed()
    for week in range(4):
        clock.move_to(reader.next_due_at + timedelta(weeks=week))
        make_paper(f"2604.0000{week}", f"On knots {'wxyz'[week] * 3}")
        run_due()
    pausing.resume()
    run_due()
    assert (len(mailoutbox), latest_picks(reader)[0].paper) == (1, first)


def test_stale_sources_hold_digests_six_hours_and_the_operator_is_told_once(sample_papers, clock, settings, smtp):
    settings.OPERATOR_EMAIL = "Operator <operator@example.org>"
    clock.move_to(make_reader().next_due_at)
    fetched(ago=timedelta(days=3))
    for _ in range(6):
        assert "no fetch from arXiv" in run_due().waiting_because
        alert_operator()
        clock.shift(timedelta(hours=1))
    [alert] = smtp.messages
    assert (alert["To"], "until 2026-03-30 14:00 UTC at the latest" in body(alert)) == ("operator@example.org", True)
    assert run_due().queued == 1
    assert collect_status()["problems"][0].startswith("Digests go out with the papers there are")


def test_the_hold_ends_with_the_outage_and_the_next_outage_has_its_own(sample_papers, clock):
    reader = make_reader(frequency="daily")
    for _ in range(2):
        clock.move_to(Subscriber.objects.get().next_due_at)
        fetched(ago=timedelta(hours=25))
        assert run_due().total == 0
        fetched(ago=timedelta(0))
        assert run_due().total == 1
    assert not reader.editions.filter(lacked_sources=True).exists()


def test_papers_that_an_outage_kept_back_come_in_the_next_digest(db, clock):
    reader = make_reader()
    clock.move_to(reader.next_due_at)
    run_due()
    clock.shift(timedelta(hours=6))
    assert (run_due().empty, Edition.objects.get().lacked_sources) == (1, True)
    clock.move_to(Subscriber.objects.get().next_due_at)
    make_paper("2604.00001", "On knots")
    late = make_paper("2603.00001", "Galaxy formation", listed_on=reader.next_due_at.date() - timedelta(days=5))
    run_due()
    assert [pick.paper for pick in latest_picks(reader)] == [late]
