from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import Subscriber, Topic
from accounts.states import unsubscribe
from digest.editions import picking
from digest.editions.composing import compose_all
from digest.feedback.votes import record_vote
from digest.jobs.monitoring.status import collect_status
from digest.outbox.models import Delivery
from digest.papers.models import Paper, SourceState
from digest.told.models import Edition, Pick
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests


def test_a_due_reader_gets_one_edition_however_often_the_job_runs(sample_papers, clock, mailoutbox):
    reader = make_reader(weekday=3, hour=9, timezone="Asia/Tokyo")
    clock.move_to(reader.next_due_at - timedelta(seconds=1))
    assert send_digests(everyone=False).total == 0
    clock.shift(timedelta(seconds=1))
    assert [send_digests(everyone).total for everyone in (False, False, True)] == [1, 0, 0]
    assert len(mailoutbox) == 1
    assert Subscriber.objects.get().next_due_at == reader.next_due_at + timedelta(days=7)


def test_all_serves_only_active_readers_and_again_after_their_interval(sample_papers, clock):
    make_reader("daily@example.org", frequency="daily", hour=11)
    make_reader("weekly@example.org")
    unsubscribe(make_reader("left@example.org").pk)
    assert [send_digests().total, send_digests().total] == [2, 0]
    clock.shift(timedelta(hours=22, minutes=30))
    assert send_digests().total == 1


def test_a_welcome_does_not_use_up_the_next_scheduled_digest(sample_papers, clock):
    reader = make_reader(welcome_due_at=NOW, weekday=3, papers_per_digest=3)
    send_digests(everyone=False)
    assert Subscriber.objects.get().next_due_at == reader.next_due_at
    clock.move_to(reader.next_due_at)
    send_digests(everyone=False)
    assert list(reader.editions.values_list("is_welcome", "delivery__state")) == [(True, "sent"), (False, "sent")]


def test_a_welcome_and_a_digest_due_together_are_one_mail(sample_papers, mailoutbox):
    make_reader(welcome_due_at=NOW)
    send_digests()
    send_digests()
    assert len(mailoutbox) == 1


def test_a_welcome_waits_for_papers_and_a_while_for_a_silent_source(db, clock):
    make_reader(welcome_due_at=NOW)
    assert "no papers" in send_digests(everyone=False).waiting_because
    make_paper("2603.00001", "Galaxy formation")
    SourceState.objects.create(name="arxiv", error="down")
    assert send_digests(everyone=False).total == 0
    assert "The welcome digests of 1 reader wait for a source" in " ".join(collect_status()["problems"])
    clock.shift(timedelta(hours=2))
    assert send_digests(everyone=False).queued == 1


def test_nothing_to_say_sends_only_a_welcome_that_says_so(sample_papers, mailoutbox):
    make_reader("new@example.org", ["medieval Icelandic poetry"], welcome_due_at=NOW)
    make_reader("old@example.org", ["medieval Icelandic poetry"])
    assert send_digests().empty == 1
    [mail] = mailoutbox
    assert mail.to == ["new@example.org"]
    assert "None of this week's papers matches" in mail.body


def test_no_paper_is_sent_twice_or_after_it_was_rated(sample_papers, clock):
    reader = make_reader(frequency="daily", papers_per_digest=2)
    rated = Paper.objects.filter(key__in=["sample-01", "sample-02"])
    for paper, liked in zip(rated, (True, False), strict=True):
        record_vote(reader.pk, paper, liked)
    for day in range(6):
        make_paper(f"2603.0000{day}", f"Galaxy formation, part {'xyzuvw'[day] * 3}")
        send_digests()
        clock.shift(timedelta(days=1))
    sent = list(Pick.objects.values_list("paper", flat=True))
    assert len(sent) == len(set(sent)) >= 8
    assert not rated.filter(pk__in=sent).exists()


@pytest.mark.parametrize(("state", "comes_back"), [("failed", True), ("cancelled", True), ("unknown", False)])
def test_an_edition_that_was_never_sent_gives_its_papers_back(sample_papers, clock, state, comes_back):
    reader = make_reader(frequency="daily", papers_per_digest=1)
    top = make_paper("2603.00001", "Galaxy formation")
    compose_all(everyone=True)
    Delivery.objects.update(state=state)
    clock.shift(timedelta(days=1))
    compose_all(everyone=True)
    assert (latest_picks(reader)[0].paper == top) == comes_back


def test_three_weeks_of_downtime_make_one_digest_that_covers_them(sample_papers, clock):
    reader = make_reader()
    send_digests()
    clock.shift(timedelta(days=2))
    missed = make_paper("2603.00001", "Galaxy formation in the gap")
    clock.shift(timedelta(days=21))
    make_paper("2604.00001", "Something recent")
    assert [send_digests(everyone=False).total for _ in range(2)] == [1, 0]
    assert missed in [pick.paper for pick in latest_picks(reader)]


def test_a_reader_who_leaves_during_ranking_stays_gone(sample_papers, monkeypatch):
    reader, picks_for = make_reader(), picking.picks_for
    monkeypatch.setattr(picking, "picks_for", lambda *arguments: (unsubscribe(reader.pk), picks_for(*arguments))[1])
    compose_all(everyone=True)
    assert (Edition.objects.count(), Subscriber.objects.get().state) == (0, "unsubscribed")


def test_more_readers_cost_no_more_queries(sample_papers):
    def queries_for(names):
        for name in names:
            reader = make_reader(f"{name}@example.org", papers_per_digest=5)
            reader.topics.add(Topic.objects.get(name="Robotics"))
            record_vote(reader.pk, Paper.objects.get(key="sample-31"), liked=True)
        with CaptureQueriesContext(connection) as queries:
            assert compose_all(everyone=True).queued == len(names)
        return len(queries)

    queries_for("a")
    assert queries_for("b") == queries_for("cdefghijklmn")
