"""The days that a digest covers, and what "why" promises of them."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts import states
from accounts.models import Subscriber
from digest.editions.archive import weeks_missed
from digest.editions.composing import compose_all
from digest.editions.links import web_copy_token
from digest.editions.pins_and_notes import pin
from digest.editions.why_not import explain
from digest.feedback.preferences import change_preferences
from digest.feedback.votes import record_vote
from digest.following.editing import add_row
from digest.following.typed_rows import unsaved_watch
from digest.labs.members import start_lab
from digest.labs.models import Member
from digest.labs.sharing import share
from digest.outbox.models import NEVER_SENT, WAITING, Delivery
from digest.papers.catalogue import LONGEST_LOOK_BACK
from digest.papers.models import Paper
from digest.recommend import Profile, recommend
from digest.recommend.pool_cache import current_pool
from digest.told.window import next_digest_at, next_window
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.pages import address_of, texts, titles
from tests.support.smtp import body, link_in

ZONES = ["UTC", "Pacific/Auckland", "America/Los_Angeles"]


def fresh(reader):
    return Subscriber.objects.get(pk=reader.pk)


def some_schedule(chance):
    frequency = chance.choice(["daily", "weekly"])
    return {
        "frequency": frequency,
        "weekday": chance.randrange(7),
        "hour": chance.randrange(24),
        "timezone": chance.choice(ZONES),
    }


def compose_when_due(reader, clock):
    """While no paper is listed, a digest is held for some hours."""
    clock.move_to(next_digest_at(fresh(reader)))
    if not compose_all().total:
        clock.shift(timedelta(hours=6))
        assert compose_all().total


@pytest.mark.parametrize("seed", range(6))
def test_a_readers_editions_cover_every_day(db, clock, monkeypatch, seed):
    # Only the days matter here, so nothing is ranked, and every edition is mailed.
    monkeypatch.setattr("digest.editions.composing._narrowed", lambda whole: (whole, ""))
    monkeypatch.setattr("digest.editions.contents.Contents.is_worth_sending", True)
    chance = random.Random(seed)
    reader = make_reader(welcome_due_at=chance.choice([NOW, None]), **some_schedule(chance))
    was_away = False
    for step in chance.choices(["pause", "resume", "reschedule", "wait", "send", "fail"], [1, 1, 2, 2, 4, 1], k=50):
        reader = fresh(reader)
        if step == "pause":
            states.pause(reader, timezone.now().date() + timedelta(days=chance.choice([2, 9, 21, 45])))
            was_away = True
        elif step == "resume":
            states.resume(reader.pk)
        elif step == "reschedule":
            change_preferences(reader, some_schedule(chance))
        elif step == "wait":
            clock.shift((next_digest_at(reader) - timezone.now()) * chance.random())
        else:
            promised = next_window(reader)
            compose_when_due(reader, clock)
            Delivery.objects.filter(state__in=WAITING).update(state="sent" if step == "send" else "failed")
            edition = reader.editions.latest("sequence")
            assert (edition.first_day, edition.new_since) == (promised.first_day, promised.new_since)
            assert was_away or not edition.covers_an_absence
            was_away = step == "fail"
    covered_to = NOW.date()
    for edition in reader.editions.exclude(delivery__state__in=NEVER_SENT).order_by("sequence"):
        if edition.first_day > covered_to:
            # Nothing older is ranked, and the page for catching up leads to those weeks.
            assert edition.first_day == edition.created_at.date() - LONGEST_LOOK_BACK
            assert edition.covers_an_absence
            assert min(weeks_missed(edition)) <= covered_to
        covered_to = edition.created_at.date()


@pytest.mark.parametrize("seed", range(5))
def test_with_nothing_changed_the_digest_holds_what_why_promised(sample_papers, clock, seed):
    chance = random.Random(seed)
    interests = ["galaxy formation", "video generation", "robot grasping", "protein folding"]
    reader = make_reader(interests=interests, papers_per_digest=chance.choice([3, 10]), **some_schedule(chance))
    papers = list(Paper.objects.order_by("key"))
    for paper in papers:
        Paper.objects.filter(pk=paper.pk).update(listed_on=NOW.date() - timedelta(days=chance.randrange(9)))
    if seed % 2:
        Subscriber.objects.update(welcome_due_at=NOW)
        send_digests(everyone=False)
    liked, pinned, shared = chance.sample(papers, 3)
    record_vote(reader.pk, liked, liked=True)
    pin(pinned)
    colleague = start_lab(make_reader("colleague@example.org", state="paused"), "Lab")
    states.unsubscribe(colleague.subscriber_id)
    Member.objects.create(lab=colleague.lab, subscriber=reader)
    share(colleague, shared, "")
    add_row(unsaved_watch(reader, "search", "wombats"))
    caught = make_paper("2603.00001", "Burrows of wombats")
    if seed > 2:
        states.pause(fresh(reader), NOW.date() + timedelta(days=15))
    asked = {caught, pinned, shared, *chance.sample(papers, 4), *papers[:4]}
    told = {pick.paper for edition in reader.editions.all() for pick in edition.picks.all()}

    def is_promised(paper):
        answer = explain(fresh(reader), paper.key)
        return "it will be in your next digest" in answer.text or "comes in your next mail" in answer.text

    promised = set(filter(is_promised, asked - told))
    compose_when_due(reader, clock)
    assert promised == asked & {pick.paper for pick in latest_picks(reader)} != set()


def test_the_clock_alone_changes_no_pool_though_old_papers_stop_being_picked(db, clock):
    old = make_paper("2603.00001", "Galaxy formation", listed_on=NOW.date() - timedelta(days=26))
    make_paper("2603.00002", "On knots")
    profile = Profile(interests=["galaxy formation"], first_day=old.listed_on, trending_dial=0)
    seen = []
    for _ in range(2):
        seen.append((len(current_pool(old.listed_on).papers), [one.paper for one in recommend([profile])[0]]))
        clock.shift(timedelta(days=5))
    assert seen == [(2, [old]), (2, [])]


def test_why_goes_by_the_due_days_window_and_not_todays(db, clock):
    reader = make_reader(weekday=1)
    older = make_paper("2603.00001", "Galaxy formation", listed_on=NOW.date() - timedelta(days=4))
    make_paper("2603.00002", "On knots")
    answer = explain(reader, older.key)
    assert "looks back to 24 Mar 2026" in answer.text
    assert answer.text.endswith("it will not be in your next digest, on Tuesday, 31 March 2026.")


@pytest.mark.parametrize("welcome_due_at", [NOW, None], ids=["after the welcome", "before any digest"])
def test_a_new_reader_who_pauses_loses_no_week(sample_papers, clock, smtp, welcome_due_at):
    reader = make_reader(welcome_due_at=welcome_due_at)
    send_digests(everyone=False)
    states.pause(reader, NOW.date() + timedelta(days=21))
    clock.shift(timedelta(days=2))
    missed = make_paper("2603.00001", "Galaxy formation while away")
    clock.move_to(fresh(reader).next_due_at)
    make_paper("2604.00001", "On knots")
    send_digests(everyone=False)
    assert [words in body(smtp.messages[-1]) for words in (missed.title, "Catch up on all")] == [True, True]


def test_a_daily_digest_counts_only_what_is_new_and_its_web_copy_stays_as_sent(sample_papers, clock, smtp, client):
    Paper.objects.update(listed_on=NOW.date())
    reader = make_reader(frequency="daily", hour=1, papers_per_digest=1, welcome_due_at=NOW)
    send_digests(everyone=False)
    clock.shift(timedelta(hours=13))
    send_digests(everyone=False)
    mail = " ".join(body(smtp.messages[-1]).split())
    assert "Nothing new has matched your interests today" in mail
    assert not any(words in mail for words in (" new -", "Catch up", " more: "))
    clock.shift(timedelta(hours=1))
    new = {
        make_paper(f"2603.0000{number}", f"Galaxy formation {end}").title
        for number, end in enumerate(["redux", "at dawn", "and dust"])
    }
    clock.shift(timedelta(hours=23))
    send_digests(everyone=False)
    assert "Galaxy formation: 3 new" in body(smtp.messages[-1])
    page = client.get(link_in(smtp.messages[-1], "edition"))
    rest = titles(client.get(address_of(page, "more →")))
    assert (set(rest), address_of(page, f"{len(rest)} more") is None) == (new - set(titles(page)), False)
    change_preferences(reader, {"frequency": "weekly"})
    assert texts(client.get(link_in(smtp.messages[-1], "edition")), "main") == texts(page, "main")


def test_going_from_weekly_to_daily_is_no_absence(sample_papers, clock, client):
    reader = make_reader(papers_per_digest=1)
    for change in ({}, {}, {"frequency": "daily"}):
        clock.move_to(fresh(reader).next_due_at - timedelta(days=1))
        change_preferences(reader, change)
        make_paper(f"2603.{timezone.now():%m%d}0", f"Galaxy formation in {timezone.now():%B, day %d}")
        compose_when_due(reader, clock)
        send_digests(everyone=False)
    pages = [client.get(f"/edition/{web_copy_token(edition)}").text for edition in reader.editions.all()]
    assert ["Catch up" in page for page in pages] == [False] * 3


def test_an_imported_readers_first_digest_covers_a_week(db, clock):
    reader = make_reader()
    Subscriber.objects.update(confirmed_at=NOW - timedelta(days=900), created_at=NOW - timedelta(days=900))
    window = next_window(fresh(reader))
    assert (reader.next_due_at.date() - window.first_day, window.covers_an_absence) == (timedelta(days=7), False)
