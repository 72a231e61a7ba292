import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import unsubscribe
from digest.outbox import ledger
from digest.outbox.letters import Letter
from digest.outbox.models import Delivery
from digest.outbox.sender import drain, one_by_one
from digest.plumbing.locks import lock
from tests.support.factories import make_delivery, make_reader
from tests.support.outbox import WRITERS, states
from tests.support.smtp import DROP, HANG


def test_each_message_goes_once_over_one_connection(queue, smtp):
    assert (drain(WRITERS), drain(WRITERS)) == ({"sent": 3}, {})
    assert (len(smtp.raw), len(smtp.sessions)) == (3, 1)


@pytest.mark.parametrize(
    ("step", "reply", "delivery", "reader"),
    [
        ("at_recipient", "450 4.2.0 Greylisted", "deferred", "active"),
        ("at_recipient", "421 4.3.2 Closing", "deferred", "active"),
        ("at_recipient", "550 5.1.1 No such user", "failed", "bounced"),
        ("at_recipient", "550 No such user here", "failed", "bounced"),
        ("at_recipient", "552 5.2.2 Mailbox full", "failed", "active"),
        ("at_recipient", "550 5.7.1 Not wanted", "failed", "active"),
        ("at_recipient", DROP, "deferred", "active"),
        ("after_body", "451 4.3.0 Later", "deferred", "active"),
        ("after_body", "554 5.6.0 Spam", "failed", "active"),
        ("after_body", DROP, "unknown", "active"),
    ],
)
@pytest.mark.parametrize("pipelines", [False, True])
def test_one_bad_message_is_settled_and_stops_no_other(queue, smtp, step, reply, delivery, reader, pipelines):
    getattr(smtp, step)["b@example.org"], smtp.pipelines = reply, pipelines
    drain(WRITERS)
    assert states() == ["sent", delivery, "sent"]
    assert Subscriber.objects.get(email="b@example.org").state == reader
    assert len(smtp.sessions) == (2 if reply.startswith((DROP, "421")) else 1)


def test_a_deferred_message_is_retried_later_and_one_in_doubt_never(queue, smtp, clock):
    smtp.at_recipient["a@example.org"], smtp.after_body["b@example.org"] = "450 Later", DROP
    drain(WRITERS)
    smtp.at_recipient.clear()
    assert drain(WRITERS) == {}
    clock.shift(timedelta(minutes=5))
    drain(WRITERS)
    assert states() == ["sent", "unknown", "sent"]
    assert smtp.to("a@example.org")[0]["Message-ID"] == f"<{queue[0].uid.hex}@papers.example.org>"


def test_back_off_doubles_until_the_edition_is_stale(queue, smtp, clock):
    smtp.at_recipient["a@example.org"], waits = "450 4.2.0 Later", []
    while drain(WRITERS).get("deferred"):
        queue[0].refresh_from_db()
        waits.append((queue[0].not_before - timezone.now()) / timedelta(minutes=1))
        clock.move_to(queue[0].not_before)
    queue[0].refresh_from_db()
    assert waits[:8] == [5, 10, 20, 40, 80, 160, 240, 240]
    assert (queue[0].state, queue[0].reply) == ("failed", "It grew stale before it could be sent. 450 4.2.0 Later")


@pytest.mark.parametrize("ending", [DROP, "421 4.7.0 Too many messages on this connection"])
def test_a_connection_that_ends_before_the_body_is_replaced_at_once(queue, smtp, ending):
    handle_mail, endings = smtp._reply, [None, ending]

    async def end_the_second(server, reply):
        is_at_sender = server.envelope.mail_from and not server.envelope.rcpt_tos
        return await handle_mail(server, endings.pop(0) if is_at_sender and endings else reply)

    smtp._reply = end_the_second
    assert drain(WRITERS) == {"sent": 3}
    assert (len(smtp.raw), len(smtp.sessions)) == (3, 2)


@pytest.mark.parametrize(("step", "state"), [("at_recipient", "deferred"), ("after_body", "unknown")])
def test_a_server_that_stops_answering_is_given_up_on(queue, smtp, settings, step, state):
    settings.EMAIL_TIMEOUT, getattr(smtp, step)["b@example.org"] = 2, HANG
    drain(WRITERS)
    assert states() == ["sent", state, "sent"]


def test_only_the_operator_resends_what_is_in_doubt(queue, smtp, clock):
    smtp.after_body.update({"a@example.org": DROP, "b@example.org": DROP})
    drain(WRITERS)
    smtp.after_body.clear()
    clock.shift(timedelta(days=5))
    assert ledger.count_as_sent(Delivery.objects.filter(pk=queue[0].pk)) == 1
    assert ledger.resend(Delivery.objects.all()) == 1
    assert (drain(WRITERS), states()) == ({"sent": 1}, ["sent"] * 3)


def test_a_resend_revives_no_expired_link_and_no_replaced_digest(queue, clock):
    make_delivery(queue[0].subscriber, Delivery.Kind.SIGN_IN)
    Delivery.objects.update(state="failed")
    make_delivery(queue[1].subscriber)
    clock.shift(timedelta(days=5))
    ledger.resend(Delivery.objects.all())
    assert states() == ["queued", "failed", "queued", "failed", "queued"]


def test_a_message_follows_an_address_that_changes_under_it(queue, smtp):
    def write(delivery):
        Subscriber.objects.filter(email="c@example.org").update(email="moved@example.org")
        return Letter("Subject", "Text")

    drain({"digest": one_by_one(write)})
    assert [mail["To"] for mail in smtp.messages] == ["a@example.org", "b@example.org", "moved@example.org"]


def test_someone_who_leaves_while_the_batch_is_going_out_gets_nothing(queue, smtp):
    def write(delivery):
        unsubscribe(queue[1].subscriber_id)
        return Letter("Subject", "Text")

    drain({"digest": one_by_one(write)})
    assert states() == ["sent", "cancelled", "sent"]


def test_a_stale_message_is_given_up(queue, smtp, clock):
    clock.shift(timedelta(days=5))
    drain(WRITERS)
    assert (states(), smtp.raw) == (["failed"] * 3, [])


def test_confirmations_go_first(queue, smtp):
    make_delivery(queue[2].subscriber, Delivery.Kind.CONFIRMATION)
    drain(WRITERS)
    assert smtp.messages[0]["Subject"] == "confirmation"


@pytest.mark.parametrize("broken", [lambda: 1 / 0, lambda: Letter("Subject", "\ud800", "")])
def test_a_message_that_cannot_be_written_stops_no_other(queue, smtp, broken):
    drain({"digest": one_by_one(lambda delivery: broken() if delivery == queue[0] else Letter("Subject", "Text"))})
    assert states() == ["deferred", "sent", "sent"]


def test_a_dead_sender_is_told_from_a_slow_one(queue, smtp):
    for slot in (0, 1):
        Delivery.objects.filter(pk=queue[slot].pk).update(state="sending", sender=slot)
    is_holding, is_done = threading.Event(), threading.Event()

    def be_slow():
        with lock("sender-0"):
            is_holding.set()
            is_done.wait(60)
        connection.close()

    (slow := threading.Thread(target=be_slow)).start()
    is_holding.wait(60)
    drain(WRITERS)
    is_done.set()
    slow.join()
    assert states() == ["sending", "unknown", "sent"]


def test_senders_running_at_once_share_the_queue(transactional_db, smtp):
    for number in range(40):
        make_delivery(make_reader(f"reader{number}@example.org"))
    threads = [threading.Thread(target=lambda: (drain(WRITERS), connection.close())) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(smtp.raw) == len({message["To"] for message in smtp.messages}) == 40
