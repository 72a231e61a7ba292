from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Subscriber
from benchmarks.servers import free_port
from digest.jobs import sending_by_hand
from digest.jobs.monitoring.status import collect_status
from digest.jobs.upkeep import keep_up
from digest.outbox import ledger, pausing
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from tests.support import NOW
from tests.support.outbox import WRITERS, queue_for, states
from tests.support.smtp import DROP

NAMES = "abcdefgh"


@pytest.fixture
def queue(db, clock):
    return queue_for(NAMES)


def to_all(reply, names=NAMES):
    return {f"{name}@example.org": reply for name in names}


@pytest.mark.parametrize(
    ("step", "reply"),
    [
        ("at_login", "535 5.7.8 Wrong password"),
        ("at_sender", "550 5.7.1 Not you"),
        ("at_sender", DROP),
        ("at_recipient", to_all("554 5.7.1 Relay access denied")),
        ("at_recipient", to_all("550 5.7.1 Your network is on a list")),
        ("at_recipient", to_all("550 5.1.1 No such user")),
        ("at_recipient", to_all("451 4.3.0 The disk is full")),
        ("after_body", to_all("554 5.7.1 No")),
        ("port", None),
    ],
)
def test_a_fault_of_the_server_pauses_blames_no_reader_and_loses_nothing(queue, smtp, settings, clock, step, reply):
    settings.EMAIL_HOST_USER = settings.EMAIL_HOST_PASSWORD = "papers"
    healthy = getattr(smtp, step)
    if step == "port":
        settings.EMAIL_PORT = free_port()
    else:
        setattr(smtp, step, reply)
    for _ in range(3):
        drain(WRITERS)
        clock.shift(timedelta(minutes=10))
    assert set(states()) <= {"queued", "deferred"}
    assert set(Subscriber.objects.values_list("state", "left_at")) == {("active", None)}
    assert collect_status()["problems"][0].startswith("Sending has been paused since 2026-03-25 12:00 UTC")
    setattr(smtp, step, healthy)
    settings.EMAIL_PORT = smtp.port
    assert (drain(WRITERS), pausing.current(), len(smtp.raw)) == ({"sent": 8}, None, 8)


def test_while_paused_one_message_is_tried_now_and_then(queue, smtp, clock):
    smtp.at_sender = "550 5.7.1 Not you"
    tried = []
    for _ in range(12):
        drain(WRITERS)
        tried.append(sum(Delivery.objects.values_list("attempts", flat=True)))
        clock.shift(timedelta(seconds=15))
    assert tried == [1, 2, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5]


def test_lost_receipts_stop_at_five(queue, smtp, clock):
    smtp.after_body = to_all(DROP)
    assert drain(WRITERS) == {"unknown": 5}
    for _ in range(5):
        clock.shift(timedelta(minutes=10))
        drain(WRITERS)
    assert states().count("unknown") == 6


def test_refusals_that_are_not_in_a_row_pause_nothing(queue, smtp):
    smtp.at_recipient = to_all("550 5.7.1 No", "abcdfgh")
    assert (drain(WRITERS), pausing.current()) == ({"failed": 7, "sent": 1}, None)


def test_refusals_count_across_runs(db, clock, smtp):
    smtp.at_recipient = to_all("550 5.1.1 No such user")
    for name in "abcde":
        queue_for(name)
        drain(WRITERS)
    assert (states(), Subscriber.objects.filter(state="active").count()) == (["deferred"] * 5, 5)


def test_a_run_of_addresses_that_really_are_bad_is_got_past(queue, smtp, clock):
    smtp.at_recipient = to_all("550 5.1.1 No such user", "abcde")
    drain(WRITERS)
    clock.shift(timedelta(seconds=15))
    assert (drain(WRITERS), pausing.current()) == ({"sent": 3, "failed": 5}, None)
    assert Subscriber.objects.filter(state="bounced").count() == 5


def test_a_connection_too_many_pauses_nothing(queue, settings, smtp):
    settings.EMAIL_PORT = free_port()
    Delivery.objects.filter(pk=queue[0].pk).update(state="sent", sender=7, attempted_at=NOW, sent_at=NOW)
    assert (drain(WRITERS), pausing.current()) == ({}, None)


def test_the_operators_pause_stops_the_next_message_and_only_they_end_it(queue, smtp, clock, capsys):
    call_command("sending", "pause")
    assert not ledger.claim(queue[0], slot=0)
    clock.shift(timedelta(hours=1))
    pausing.bring_trial_forward()
    assert drain(WRITERS) == {}
    call_command("sending", "resume")
    assert drain(WRITERS) == {"sent": 8}
    assert capsys.readouterr().out.endswith("Sending is on.\n")


def test_what_grows_stale_during_a_pause_says_why(queue, smtp, clock):
    pausing.pause_until_resumed()
    clock.shift(timedelta(days=5))
    keep_up()
    assert set(Delivery.objects.values_list("state", "reply")) == {
        ("failed", "It grew stale before it could be sent. Sending was paused. The operator paused it.")
    }


def test_the_command_fails_while_paused_and_tries_again_at_once(queue, smtp, monkeypatch):
    monkeypatch.setattr(sending_by_hand, "WRITERS", WRITERS)
    smtp.at_sender = "550 5.7.1 Not you"
    with pytest.raises(CommandError, match=r"Not you.*Check EMAIL_URL.*8 waiting"):
        call_command("send_digests")
    smtp.at_sender = None
    call_command("send_digests")
    assert states() == ["sent"] * 8


def test_the_admins_front_page_shows_it_first_and_can_end_it(queue, smtp, admin_client):
    smtp.at_sender = "550 5.7.1 <b>Not</b> you"
    drain(WRITERS)
    assert "&lt;b&gt;Not&lt;/b&gt; you" in admin_client.get("/admin/").text.partition('role="alert"')[2]
    smtp.at_sender = None
    admin_client.post("/admin/sending/", {"action": "resume"})
    assert drain(WRITERS) == {"sent": 8}
    assert "Pause sending" in admin_client.get("/admin/").text
