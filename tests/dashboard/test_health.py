from datetime import UTC, date, datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from accounts.models import Subscriber
from digest.jobs import heartbeats
from digest.jobs.models import Heartbeat
from digest.jobs.monitoring.alerts import alert_operator
from digest.jobs.monitoring.source_health import health_of_sources
from digest.outbox import pausing
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from digest.papers.catalogue import is_fetching
from digest.papers.models import SourceState
from tests.support.factories import make_reader
from tests.support.outbox import WRITERS, queue_for
from tests.support.pages import press, texts
from tests.support.smtp import DROP


def show_life(*jobs):
    for job in jobs or heartbeats.jobs():
        Heartbeat.objects.update_or_create(job=job, defaults={"seen_at": timezone.now()})


def healthz(client):
    response = client.get("/healthz")
    return response.status_code, response.text.strip()


def test_readers_without_a_source_or_papers_are_a_problem(db, settings, admin_client, client):
    settings.DIGEST_SOURCES, settings.ARE_SOURCES_SET = [], True
    show_life()
    make_reader()
    assert "No source is on and no paper is new" in admin_client.get("/admin/").text
    assert "This site lists no papers yet" in client.get("/").text


def test_a_running_site_is_well(sample_papers, admin_client, client):
    show_life()
    make_reader(weekday=4, hour=17)
    page = admin_client.get("/admin/").text
    for words in ("All is well", "Nothing is waiting", "on the CPU", "Friday at 17:00 UTC, in 2 days, to 1 reader"):
        assert words in page
    assert healthz(client) == (200, "ok")


def test_only_staff_see_it_and_addresses_only_with_leave(db, client, admin_client):
    queue_for("a")
    Delivery.objects.update(state="deferred", reply="450 a@example.org is greylisted")
    visitor = User.objects.create_user("visitor")
    client.force_login(visitor)
    assert client.get("/admin/").status_code == 302
    User.objects.update(is_staff=True)
    assert "[address] is greylisted" in client.get("/admin/").text
    assert "a@example.org is greylisted" in admin_client.get("/admin/").text


def test_healthz_fails_while_paused_and_keeps_the_cause_to_itself(db, client):
    show_life()
    pausing.pause_until_resumed("550 ada@example.org")
    assert healthz(client) == (503, "Sending is paused.")


@pytest.mark.parametrize(
    ("redis", "alive", "words"),
    [
        ("", ["mail"], "no papers are fetched and no digests are composed. Start or restart: inbox-papers serve"),
        ("redis://", ["mail"], "The scheduler last ran 3 minutes ago"),
        ("redis://", ["beat", "fetch", "mail"], "Start a worker on the queue “rank”."),
    ],
)
def test_a_silent_process_is_named(db, clock, client, settings, redis, alive, words):
    settings.REDIS_URL = redis
    show_life()
    clock.shift(timedelta(minutes=3))
    show_life(*alive)
    status, text = healthz(client)
    assert (status, words in text, text.count("\n")) == (503, True, 0)


def test_processes_that_live_but_get_nothing_done_are_a_stall(db, clock, client):
    queue_for("a")
    clock.shift(timedelta(minutes=16))
    show_life()
    assert "none has been tried" in healthz(client)[1]
    clock.shift(timedelta(days=8))
    show_life()
    assert "over eight hours late because there are no papers" in healthz(client)[1]


def test_a_dead_schedule_is_mailed_once(db, clock, smtp, settings):
    settings.OPERATOR_EMAIL = "operator@example.org"
    show_life()
    for _ in range(12):
        clock.shift(timedelta(minutes=5))
        alert_operator()
    [mail] = smtp.messages
    assert "The schedule last ran" in mail["Subject"]


@pytest.mark.parametrize(
    ("day", "error", "words", "is_fault"),
    [
        (20, "", "Gave papers today", False),
        (22, "", "Friday, 20 March 2026; it lists none at weekends", False),
        (22, "HTTP 503", "The last fetch failed", True),
        (23, "", "today's are to come", False),
        (25, "", "may be closed for a holiday", False),
        (26, "", "Friday, 20 March 2026.", True),
    ],
)
def test_a_weekend_is_told_from_a_fault(db, clock, settings, day, error, words, is_fault):
    settings.DIGEST_SOURCES = ["arxiv"]
    clock.move_to(datetime(2026, 3, day, 12, tzinfo=UTC), tick=False)
    SourceState.objects.create(name="arxiv", newest_day=date(2026, 3, 20), succeeded_at=timezone.now(), error=error)
    [health] = health_of_sources()
    assert (words in health.text, health.problem is not None) == (True, is_fault)


def verdict(admin_client):
    show_life()
    return " ".join(texts(admin_client.get("/admin/"), ".verdict, .problem"))


def test_all_is_well_only_once_what_is_due_has_gone_or_been_dismissed(db, clock, smtp, admin_client):
    queue_for("abcd")
    assert verdict(admin_client) == "Under way: 4 messages to send"
    smtp.at_recipient = {f"{name}@example.org": "554 account suspended" for name in "abcd"}
    drain(WRITERS)
    assert "4 messages failed in the last seven days, the latest with: 554 account suspended" in verdict(admin_client)
    press(admin_client, admin_client.get("/admin/sending/retry/"), "Dismiss them")
    assert verdict(admin_client) == "All is well"


def test_a_fetch_that_was_killed_is_not_taken_for_one_that_runs(db, clock, admin_client, settings):
    settings.DIGEST_SOURCES = ["arxiv"]
    SourceState.objects.create(name="arxiv", fetching_since=timezone.now())
    assert "the last fetch was cut off" in verdict(admin_client)
    assert not is_fetching()


def test_an_unknown_delivery_shows_its_message_id_and_is_found_by_it(db, clock, smtp, admin_client):
    queue_for("ab")
    smtp.after_body["a@example.org"] = DROP
    drain(WRITERS)
    message_id = smtp.messages[0]["Message-ID"]
    assert texts(admin_client.get("/admin/outbox/delivery/?state__exact=unknown"), ".field-message_id") == [message_id]
    assert texts(admin_client.get("/admin/outbox/delivery/", {"q": message_id}), ".field-state") == ["Unknown"]


def test_a_list_whose_readers_have_all_bounced_is_not_called_empty(db, clock, admin_client):
    assert "Nobody is subscribed yet." in admin_client.get("/admin/").text
    make_reader()
    Subscriber.objects.update(state="bounced")
    assert "No reader is active." in admin_client.get("/admin/").text
