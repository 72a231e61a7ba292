import email
import io
import re
import sys
from datetime import timedelta
from email.message import EmailMessage

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from accounts.models import Subscriber
from accounts.states import resume
from digest.outbox.bounces.parsing import Notice, read_notice
from digest.outbox.bounces.reports import Finding, read_report
from digest.outbox.models import Delivery, Report
from digest.outbox.sender import drain
from digest.outbox.smtp_replies import is_bad_address
from tests.support.bounces import bounce_of, complaint_of
from tests.support.factories import make_delivery, make_reader
from tests.support.outbox import WRITERS, states

BAD, SOFT, COMPLAINT, OTHER = Finding.BAD_ADDRESS, Finding.NOT_DELIVERED, Finding.COMPLAINT, Finding.NOT_A_REPORT
REAL = {
    BAD: "lhost-amazonses-02 lhost-exim-02 lhost-gmail-01 lhost-office365-01 lhost-office365-02 lhost-office365-07 "
    "rhost-microsoft-02 "
    "lhost-postfix-02 lhost-postfix-03 lhost-postfix-04 rfc3464-01 rfc3464-06 rhost-google-01 rhost-google-02",
    SOFT: "lhost-amazonses-01 lhost-amazonses-03 lhost-exim-01 lhost-exim-03 lhost-gmail-03 lhost-gmail-04 "
    "lhost-postfix-01 rhost-godaddy-02 "
    "lhost-office365-03 lhost-postfix-05 lhost-postfix-06 rfc3464-03 rfc3464-04 rfc3464-08 rhost-google-03 "
    "rhost-google-04",
    COMPLAINT: "arf-01 arf-02 arf-11 arf-12 arf-14",
    OTHER: "rfc3464-07 rfc3464-09 rfc3834-01 rfc3834-02 rfc3834-03",
}


@pytest.fixture
def sent(queue, smtp):
    drain(WRITERS)
    return smtp.raw[1]


def readers():
    return list(Subscriber.objects.order_by("pk").values_list("state", flat=True))


@pytest.mark.parametrize(("name", "finding"), [(name, key) for key, names in REAL.items() for name in names.split()])
def test_real_reports(shared, db, smtp, name, finding):
    raw = (shared / f"data/bounces/{name}.eml").read_bytes()
    named = [
        rb"^Original-Recipient: *rfc822; *<?([^\s>]+)",
        rb"^(?:Final-Recipient: *rfc822;|X-Failed-Recipients:) *<?([^\s>,]+)",
        rb"^([^\s<]+)<mailto:",
    ]
    found = [match[1].decode() for pattern in named if (match := re.search(pattern, raw, re.I | re.M))]
    delivery = make_delivery(make_reader(found[0] if found else "redacted@example.org"))
    drain(WRITERS)
    assert read_report(raw) == (OTHER if finding == OTHER else Finding.NOT_OURS)
    # Our id goes in place of the last Message-ID, which is the returned message's where there is one.
    start, mark, rest = re.split(rb"(?im)(^message-id:)(?![\s\S]*^message-id:).*", raw, maxsplit=1)
    assert read_report(start + mark + f" <{delivery.uid.hex}@papers.example.org>".encode() + rest) == finding
    assert readers() == [{BAD: "bounced", COMPLAINT: "unsubscribed"}.get(finding, "active")]
    assert states() == ["failed" if finding in (BAD, SOFT) else "sent"]


def test_a_report_acts_once_and_on_its_own_reader(sent, clock):
    assert [read_report(bounce_of(sent)) for _ in range(2)] == [BAD, Finding.REPEAT]
    assert (readers(), states()) == (["active", "bounced", "active"], ["sent", "failed", "sent"])
    assert "No such user" in Delivery.objects.get(state="failed").reply
    resume(Subscriber.objects.get(state="bounced").pk)
    assert (read_report(bounce_of(sent)), readers()) == (Finding.REPEAT, ["active"] * 3)


def test_a_report_on_a_message_that_was_not_sent_does_nothing(sent):
    Delivery.objects.update(state="queued", sent_at=None)
    assert read_report(bounce_of(sent)) == read_report(complaint_of(sent)) == Finding.NOT_OURS
    assert (readers(), Report.objects.count()) == (["active"] * 3, 0)


@pytest.mark.parametrize("other", ["a@example.org", "bob@example.org", "b@example.org.uk"])
def test_my_message_cannot_bounce_another_address(sent, other):
    assert (read_report(bounce_of(sent, other)), readers()) == (Finding.OTHER_ADDRESS, ["active"] * 3)


def test_a_late_bounce_spares_someone_who_has_since_moved_or_confirmed(sent, clock):
    Subscriber.objects.filter(email="b@example.org").update(email="moved@example.org")
    assert read_report(bounce_of(sent)) == Finding.OTHER_ADDRESS
    later = Delivery.objects.first().attempted_at + timedelta(days=1)
    Subscriber.objects.filter(email="moved@example.org").update(email="b@example.org", confirmed_at=later)
    assert (read_report(bounce_of(sent)), readers()) == (BAD, ["active"] * 3)


def test_a_complaint_settles_a_doubt_and_survives_a_rewritten_message_id(sent):
    Delivery.objects.update(state="unknown", sent_at=None)
    headers = re.sub(rb"Message-ID: .*|boundary=.*", b"", sent.partition(b"\r\n\r\n")[0])
    assert read_report(complaint_of(headers)) == COMPLAINT
    assert (readers()[1], states()) == ("unsubscribed", ["unknown", "sent", "unknown"])


@pytest.mark.parametrize("kind", ["not-spam", "auth-failure"])
def test_other_feedback_is_no_complaint(sent, kind):
    assert read_report(complaint_of(sent, kind)) == OTHER


@pytest.mark.parametrize(
    ("sender", "subject"),
    [("b@example.org", "Out of office"), ("mailer-daemon@example.org", "Warning: message delayed 24 hours")],
)
def test_a_reply_that_quotes_our_message_is_no_bounce(sent, sender, subject):
    reply = EmailMessage()
    reply["From"], reply["Subject"], reply["In-Reply-To"] = (
        sender,
        subject,
        email.message_from_bytes(sent)["Message-ID"],
    )
    reply.set_content("b@example.org: 550 5.1.1 user unknown, delivery failed")
    assert (read_report(reply.as_bytes()), readers()) == (OTHER, ["active"] * 3)


@pytest.mark.parametrize(
    ("reply", "is_bad"),
    [
        ("550 5.1.1 <spam.policy@example.org>: Recipient address rejected", True),
        ("550 5.5.0 Requested action not taken: mailbox unavailable", True),
        ("554 delivery error: dd This user doesn't have an account", True),
        ("550 5.1.1 Sender address rejected: User unknown", False),
        ("550 5.2.1 This user is receiving mail at a rate that is too high", False),
        ("550 Mailbox unavailable: your address is blocklisted", False),
        ("554 No thanks, 10.5.1.1 and 5.1.1.20", False),
        ("450 User unknown", False),
    ],
)
def test_only_a_plain_word_blames_the_address(reply, is_bad):
    assert is_bad_address(reply) == is_bad


@given(st.data())
def test_a_damaged_report_is_still_read_without_error(data):
    raw = bytearray(bounce_of(b"To: b@example.org\r\n\r\nText"))
    for _ in range(data.draw(st.integers(1, 8))):
        at = data.draw(st.integers(0, len(raw)))
        raw[at : at + data.draw(st.integers(0, 30))] = data.draw(st.binary(max_size=4))
    assert all("\0" not in cause and len(cause) <= 1_000 for _, cause in read_notice(bytes(raw)).failures)


def test_endless_nesting_is_refused():
    assert read_notice(b"Content-Type: message/rfc822\n\n" * 5_000) == Notice()


def test_files_an_mbox_and_a_pipe_are_read(sent, smtp, tmp_path, capsys, monkeypatch):
    mails = [bounce_of(smtp.raw[0]), b"Subject: Hello\n\nHello\n"]
    (tmp_path / "box").write_bytes(b"".join(b"From x Thu Jan  1 00:00:00 2026\n" + mail + b"\n" for mail in mails))
    with pytest.raises(CommandError, match="1 of the files") as failure:
        call_command("read_bounces", tmp_path / "absent.eml", tmp_path / "box")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(complaint_of(sent))))
    call_command("read_bounces")
    assert [line.partition(": ")[2] for line in capsys.readouterr().out.splitlines()] == [BAD, OTHER, COMPLAINT]
    assert (failure.value.returncode, readers()) == (75, ["bounced", "unsubscribed", "active"])


@pytest.mark.parametrize(
    ("reply", "is_bad"),
    [
        ("550 5.4.1 [a@example.org]: Recipient address rejected: Access denied. AS(201806281)", True),
        ("550 5.1.351 Remote server returned unknown recipient or mailbox unavailable -> 550 No", True),
        ("550 5.2.1 The email account that you tried to reach is inactive.", True),
        ("550 5.7.1 No such user!", True),
        ("mx.spam.example.org said: 550 User does not exist", True),
        ("550 5.4.1 Relay Access Denied", False),
        ("554 5.7.1 <a@example.org>: Recipient address rejected: Access denied", False),
        ("553 5.1.3 see https://check.spamhaus.org/?ip=192.0.2.1", False),
        ("550 5.2.1 This mailbox has had too many messages this hour", False),
        ("550 5.1.1 Hourly limit reached", False),
        ("521 5.2.1 We will not accept delivery of this message", False),
        ("550 5.1.1 Refused by the content filter", False),
        ("5.1.1 x-unix; procmail: cannot write to the spool: No such user", False),
    ],
)
def test_microsofts_dead_addresses_are_dead_and_blocks_and_limits_never_are(reply, is_bad):
    assert is_bad_address(reply) == is_bad
