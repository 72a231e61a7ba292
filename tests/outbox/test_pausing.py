from collections import Counter
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Subscriber
from benchmarks.servers import free_port
from digest.jobs import sending_by_hand
from digest.jobs.monitoring.diagnosis import current_problems
from digest.jobs.monitoring.status import collect_status
from digest.jobs.upkeep import keep_up
from digest.outbox import ledger, pausing
from digest.outbox.letters import Letter
from digest.outbox.models import Delivery
from digest.outbox.operator_mail import send_directly
from digest.outbox.sender import drain
from tests.support import NOW
from tests.support.factories import make_delivery, make_reader
from tests.support.outbox import WRITERS, queue_for, states
from tests.support.pages import press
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


def readers():
    return Counter(Subscriber.objects.values_list("state", flat=True))


def refused_problems():
    return [problem.key for problem in current_problems() if problem.key in ("pause", "failed")]


@pytest.mark.parametrize("dead", ["abcde", "abcdefg", "efgh"])
def test_a_run_of_dead_addresses_stops_nobody_else(queue, smtp, dead):
    smtp.at_recipient = to_all("550 5.1.1 No such user", dead)
    assert drain(WRITERS) == {"failed": len(dead), "sent": 8 - len(dead)}
    assert (readers()["bounced"], refused_problems()) == (len(dead), [])
    assert set(Delivery.objects.values_list("attempts", flat=True)) == {1}


@pytest.fixture
def five_refused(db, clock, smtp):
    """In five runs, straight after a message that the server took."""
    smtp.at_recipient = to_all("550 5.1.1 No such user", "abcde")
    for name in "zabcde":
        queue_for(name)
        drain(WRITERS)
    assert (readers(), refused_problems()) == ({"active": 6}, ["pause"])


@pytest.mark.parametrize(("action", "bounced", "mails"), [("undo-bounces", 0, 6), ("accept-bounces", 5, 1)])
def test_the_operator_settles_bounces_that_are_in_doubt(five_refused, smtp, action, bounced, mails):
    smtp.at_recipient = {}
    call_command("sending", action)
    drain(WRITERS)
    assert (readers()["bounced"], len(smtp.raw), refused_problems()) == (bounced, mails, [])


def test_bounces_in_doubt_are_asked_again_once_the_server_takes_mail(five_refused, smtp, clock):
    clock.shift(timedelta(minutes=1))
    smtp.at_recipient = to_all("550 5.1.1 No such user", "ab")
    queue_for("f")
    drain(WRITERS)
    assert (readers(), refused_problems()) == ({"active": 5, "bounced": 2}, [])


@pytest.mark.parametrize("action", ["resume", "undo-bounces"])
def test_going_on_before_the_server_is_repaired_bounces_nobody(five_refused, clock, action):
    clock.shift(timedelta(minutes=1))
    call_command("sending", action)
    drain(WRITERS)
    assert (readers(), refused_problems()) == ({"active": 6}, ["pause"])


def test_a_list_that_really_is_dead_is_settled_in_the_admin(queue, smtp, admin_client):
    smtp.at_recipient = to_all("550 5.1.1 No such user")
    drain(WRITERS)
    assert (readers(), refused_problems()) == ({"active": 8}, ["pause"])
    press(admin_client, admin_client.get("/admin/sending/bounces/"), "Yes, they are dead")
    assert (readers(), drain(WRITERS), refused_problems()) == ({"bounced": 8}, {}, [])


def test_a_long_dead_run_pauses_until_a_live_reader_is_tried(db, clock, smtp):
    # Trials are drawn at random. Whenever the live reader comes, too few are left untried to make another run.
    dead = [f"dead{number}" for number in range(54)]
    queue_for([*dead, "live"])
    smtp.at_recipient = to_all("550 5.1.1 No such user", dead)
    for _ in range(7):
        drain(WRITERS)
        clock.shift(timedelta(minutes=5))
    assert (readers(), len(smtp.raw), pausing.current()) == ({"bounced": 54, "active": 1}, 1, None)


def test_a_second_dead_run_pauses_again_and_holds_no_live_reader_back(db, clock, smtp):
    dead = [f"dead{number}" for number in range(55)]
    queue_for(dead)
    smtp.at_recipient = to_all("550 5.1.1 No such user", dead)
    drain(WRITERS)
    is_paused = []
    for name in ("first", "second"):
        # A link is tried before any digest, so nothing here is left to the draw.
        make_delivery(make_reader(f"{name}@example.org"), Delivery.Kind.SIGN_IN)
        clock.shift(timedelta(minutes=5))
        drain(WRITERS)
        is_paused.append(bool(pausing.current()))
    assert (is_paused, readers(), len(smtp.raw)) == ([True, False], {"bounced": 55, "active": 2}, 2)


@pytest.mark.parametrize(
    ("step", "reply"),
    [
        ("at_recipient", "450 Try later"),
        ("at_recipient", "451 4.3.0 Temporarily greylisted"),
        ("after_body", "451 4.7.1 Greylisting in action"),
        ("after_body", "452 4.2.2 Mailbox full"),
    ],
)
def test_all_who_were_put_off_one_by_one_go_at_the_first_retry(queue, smtp, clock, step, reply):
    setattr(smtp, step, to_all(reply))
    assert (drain(WRITERS), pausing.current()) == ({"deferred": 8}, None)
    setattr(smtp, step, {})
    clock.shift(timedelta(minutes=5))
    assert drain(WRITERS) == {"sent": 8}


@pytest.mark.parametrize("remedy", [pausing.resume, lambda: send_directly("operator@example.org", Letter("A", "B"))])
def test_resuming_or_an_accepted_test_ends_a_pause_and_all_goes_at_once(queue, smtp, remedy):
    smtp.after_body = to_all("451 4.3.0 Not now")
    drain(WRITERS)
    assert pausing.current()
    smtp.after_body = {}
    remedy()
    assert (pausing.current(), drain(WRITERS)) == (None, {"sent": 8})


def test_resuming_too_early_pauses_again_and_loses_nothing(queue, smtp):
    smtp.at_recipient = to_all("554 5.7.1 Relay access denied")
    for _ in range(12):
        pausing.resume()
        drain(WRITERS)
        assert pausing.current()
    assert "failed" not in states()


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
