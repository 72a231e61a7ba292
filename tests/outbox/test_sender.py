import threading
from datetime import timedelta

import pytest
from django.db import connection

from accounts.models import Subscriber
from accounts.states import unsubscribe
from benchmarks.servers import free_port
from digest.locks import lock
from digest.outbox.letters import Letter
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from digest.outbox.transport import MailServerError
from tests.support.factories import make_delivery, make_reader
from tests.support.smtp import DROP

WRITERS = dict.fromkeys(Delivery.Kind, lambda delivery: Letter(delivery.kind, "Text", "<p>HTML</p>"))


@pytest.fixture
def queue(db, clock):
    return [make_delivery(make_reader(f"{name}@example.org")) for name in "abc"]


def states():
    return list(Delivery.objects.order_by("pk").values_list("state", flat=True))


def test_each_message_goes_once_over_one_connection(queue, smtp):
    assert (drain(WRITERS), drain(WRITERS)) == ({"sent": 3}, {})
    assert (len(smtp.raw), len(smtp.sessions)) == (3, 1)


@pytest.mark.parametrize(
    ("step", "reply", "delivery", "reader"),
    [
        ("at_recipient", "450 4.2.0 Greylisted", "deferred", "active"),
        ("at_recipient", "421 4.3.2 Closing", "deferred", "active"),
        ("at_recipient", "550 5.1.1 No such user", "failed", "bounced"),
        ("at_recipient", "550 5.7.1 Not wanted", "failed", "active"),
        ("at_recipient", DROP, "deferred", "active"),
        ("after_body", "451 4.3.0 Later", "deferred", "active"),
        ("after_body", "554 5.6.0 Spam", "failed", "active"),
        ("after_body", DROP, "unknown", "active"),
    ],
)
def test_one_bad_message_is_settled_and_stops_no_other(queue, smtp, step, reply, delivery, reader):
    getattr(smtp, step)["b@example.org"] = reply
    drain(WRITERS)
    assert states() == ["sent", delivery, "sent"]
    assert Subscriber.objects.get(email="b@example.org").state == reader


def test_a_deferred_message_is_retried_later_and_one_in_doubt_never(queue, smtp, clock):
    smtp.at_recipient["a@example.org"], smtp.after_body["b@example.org"] = "450 Later", DROP
    drain(WRITERS)
    smtp.at_recipient.clear()
    assert drain(WRITERS) == {}
    clock.shift(timedelta(minutes=5))
    drain(WRITERS)
    assert states() == ["sent", "unknown", "sent"]
    assert smtp.to("a@example.org")[0]["Message-ID"] == f"<{queue[0].uid.hex}@papers.example.org>"


@pytest.mark.parametrize("fault", ["down", "sender refused", "relaying denied"])
def test_a_fault_of_the_server_blames_no_reader_and_loses_nothing(queue, smtp, settings, fault):
    settings.EMAIL_PORT = free_port() if fault == "down" else smtp.port
    smtp.at_sender = "550 5.7.1 Not you" if fault == "sender refused" else None
    smtp.at_recipient["a@example.org"] = "554 5.7.1 Relay access denied"
    with pytest.raises(MailServerError, match="Check EMAIL_URL"):
        drain(WRITERS)
    assert states() == ["deferred", "queued", "queued"]
    settings.EMAIL_PORT, smtp.at_sender, smtp.at_recipient = smtp.port, None, {}
    assert drain(WRITERS) == {"sent": 3}


def test_someone_who_leaves_while_the_batch_is_going_out_gets_nothing(queue, smtp):
    def write(delivery):
        unsubscribe(queue[1].subscriber_id)
        return WRITERS["digest"](delivery)

    drain({"digest": write})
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
    drain({"digest": lambda delivery: broken() if delivery == queue[0] else WRITERS["digest"](delivery)})
    assert states() == ["deferred", "sent", "sent"]


def test_a_dead_sender_is_told_from_a_slow_one(queue, smtp):
    for slot in (0, 1):
        Delivery.objects.filter(pk=queue[slot].pk).update(state="sending", sender=slot)
    with lock("sender-0"):
        drain(WRITERS)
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


def test_the_unsubscribe_headers_arrive_once_each_on_one_plain_line(queue, smtp, settings):
    settings.SITE_URL, settings.REPLY_TO = "https://a-rather-long-host-name.research.example.org", "lab@example.org"
    drain({"digest": lambda _: Letter("Ünïcode\r\nBcc: x@example.org " + "wörd " * 30, "Text", "HTML")})
    lines = smtp.raw[0].partition(b"\r\n\r\n")[0].decode("ascii").split("\r\n")
    [link] = [line for line in lines if line.startswith("List-Unsubscribe:")]
    assert link.startswith(f"List-Unsubscribe: <{settings.SITE_URL}/unsubscribe/")
    assert link.endswith(">")
    assert lines.count("List-Unsubscribe-Post: List-Unsubscribe=One-Click") == 1
    assert {"List-Id: Inbox Papers <digest.papers.example.org>", "Reply-To: lab@example.org"} <= set(lines)
    assert smtp.messages[0]["Bcc"] is None
    assert smtp.messages[0]["Subject"].startswith("Ünïcode Bcc: x@example.org wörd wörd")
