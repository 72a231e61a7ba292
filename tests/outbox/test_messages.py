"""The bytes that a server receives."""

import email
import email.policy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.models import Subscriber
from digest.outbox.letters import Letter, Message
from digest.outbox.models import Delivery
from digest.outbox.operator_mail import send_directly
from digest.outbox.sender import drain, one_by_one
from tests.support import NOW
from tests.support.outbox import WRITERS
from tests.support.smtp import body

UID = "0123456789abcdef" * 2


@pytest.mark.parametrize("kind", ["digest", "invitation"])
def test_bulk_mail_meets_the_rules_of_gmail_and_yahoo(queue, smtp, settings, client, kind):
    settings.SITE_URL, settings.REPLY_TO = "https://a-rather-long-host-name.research.example.org", "lab@example.org"
    Delivery.objects.update(kind=kind)
    Subscriber.objects.update(state="active" if kind == "digest" else "pending")
    drain({kind: one_by_one(lambda _: Letter("Ünïcode\r\nBcc: x@example.org " + "wörd " * 30, "Täxt", "HTML"))})
    [mail, *_], raw = smtp.messages, smtp.raw[0]
    lines = raw.partition(b"\r\n\r\n")[0].decode("ascii").split("\r\n")
    names = [line.partition(":")[0] for line in lines if not line.startswith(" ")]
    assert len(names) == len(set(names))
    assert {"Date", "From", "To", "Subject", "Message-ID", "MIME-Version", "Feedback-ID"} <= set(names)
    assert {"List-Id: Inbox Papers <digest.papers.example.org>", "Reply-To: lab@example.org"} <= set(lines)
    assert "List-Unsubscribe-Post: List-Unsubscribe=One-Click" in lines
    [link] = [line.removeprefix("List-Unsubscribe: ") for line in lines if line.startswith("List-Unsubscribe:")]
    assert (link.startswith(f"<{settings.SITE_URL}/unsubscribe/"), link[-1]) == (True, ">")
    assert (
        client.post(link.strip("<>").removeprefix(settings.SITE_URL), {"List-Unsubscribe": "One-Click"}).status_code
        == 200
    )
    assert (mail["Bcc"], mail.defects, mail["Date"].datetime) == (None, [], NOW)
    assert mail["Subject"].startswith("Ünïcode Bcc: x@example.org wörd wörd")
    assert (smtp.envelopes[0].mail_from, smtp.envelopes[0].mail_options) == (
        "papers@papers.example.org",
        ["BODY=8BITMIME"],
    )


def test_names_domains_and_the_bounce_address_reach_the_envelope_in_ascii(queue, smtp, settings):
    settings.FROM_EMAIL, settings.BOUNCE_ADDRESS = '"Bücher, Lab" <papers@bücher.example>', "back+{id}@bücher.example"
    drain(WRITERS)
    assert smtp.envelopes[0].mail_from == f"back+{queue[0].uid.hex}@xn--bcher-kva.example"
    [sender] = smtp.messages[0]["From"].addresses
    assert (sender.display_name, sender.domain) == ("Bücher, Lab", "xn--bcher-kva.example")


def test_a_line_of_one_dot_ends_nothing(queue, smtp):
    drain({"digest": one_by_one(lambda _: Letter("Subject", ".\n..\r.\r\nMAIL FROM:<x@example.org>\n."))})
    assert [body(mail) for mail in smtp.messages] == [".\n..\n.\nMAIL FROM:<x@example.org>\n.\n"] * 3


pieces = st.sampled_from(["a", " ", "é", "語", "\n", "\r", "=", ".", "--", "From ", "x" * 999, "\t", "=?utf-8?q?a?="])
texts = st.lists(pieces).map("".join)


@given(texts, texts, texts.filter(bool))
def test_any_letter_reads_back_as_written(subject, text, html):
    letter = Letter(subject[:200], text, html)
    message = Message(letter, "ada@example.org", UID, {})
    lines = message.wire.split(b"\r\n")
    assert max(map(len, lines)) <= 998
    assert not any(b"\r" in line or b"\n" in line for line in lines)
    assert len(message.wire) <= letter.encoded_size
    mail = email.message_from_bytes(message.wire, policy=email.policy.default)
    assert mail["Subject"] == message.subject
    assert (body(mail).splitlines(), body(mail, "html").splitlines()) == (text.splitlines(), html.splitlines())


def test_a_server_without_8bitmime_gets_only_ascii(db, smtp):
    smtp.takes_8bit = False
    send_directly("a@example.org", Letter("Nœuds", "Zoë ties\n.knots", "<p>10⁵</p>"))
    assert smtp.raw[0].isascii()
    assert [part.get_content().split() for part in smtp.messages[0].iter_parts()] == [
        ["Zoë", "ties", ".knots"],
        ["<p>10⁵</p>"],
    ]
