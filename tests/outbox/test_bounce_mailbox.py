from datetime import timedelta
from urllib.parse import quote

import pytest
from django.core.management import call_command
from django.utils import timezone

from accounts.models import Subscriber
from digest.jobs.monitoring.status import collect_status
from digest.outbox.bounces import imap_mailbox
from digest.outbox.bounces.reports import Finding
from digest.outbox.models import BounceMailbox
from digest.outbox.sender import drain
from tests.support.bounces import PASSWORD, bounce_of, complaint_of, dovecot
from tests.support.outbox import WRITERS, queue_for


@pytest.fixture
def imap(db, settings):
    with dovecot() as session:
        settings.BOUNCE_MAILBOX_URL = f"imap://bounces:{quote(PASSWORD)}@127.0.0.1:{session.port}"
        yield session


def test_new_mail_is_read_once_and_left_as_it_was(imap, smtp, time_machine, capsys):
    queue_for("abc")
    drain(WRITERS)
    for mail in (bounce_of(smtp.raw[0]), b"Subject: Away\r\n\r\n" + b"Back soon.\r\n" * 50_000):
        imap.append("INBOX", None, None, mail)
    assert imap_mailbox.read_if_due() == {Finding.BAD_ADDRESS: 1, Finding.NOT_A_REPORT: 1}
    imap.append("INBOX", None, None, complaint_of(smtp.raw[2]))
    assert imap_mailbox.read_if_due() == {}
    time_machine.move_to(timezone.now() + timedelta(minutes=5))
    assert (imap_mailbox.read_if_due(), imap_mailbox.read_mailbox()) == ({Finding.COMPLAINT: 1}, {})
    assert list(Subscriber.objects.order_by("pk").values_list("state", flat=True)) == [
        "bounced",
        "active",
        "unsubscribed",
    ]
    assert imap.status("INBOX", "(UNSEEN)")[1] == [b"INBOX (UNSEEN 3)"]
    BounceMailbox.objects.update(uid_validity=1)
    call_command("read_bounces", "--mailbox")
    assert "2 read before" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("word", "wrong", "Authentication failed"), ("imap:", "imap+tls:", "TLS"), ("@127", "@127", "exist")],
)
def test_a_mailbox_that_cannot_be_read_shows_in_status(imap, settings, old, new, cause):
    settings.BOUNCE_MAILBOX_URL = settings.BOUNCE_MAILBOX_URL.replace(old, new) + "/Absent"
    assert imap_mailbox.read_if_due() == {}
    [problem] = collect_status()["problems"]
    assert (cause in problem, "Check BOUNCE_MAILBOX_URL" in problem, "p@ss" in problem) == (True, True, False)
