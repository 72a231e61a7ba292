"""A real Dovecot, which asks the token server about each token."""

import socket
import threading
from datetime import timedelta
from urllib.parse import quote

import pytest

from digest.doctor import mail
from digest.errors import OperatorError
from digest.jobs.monitoring.status import collect_status
from digest.outbox import set_up_faults as faults
from digest.outbox.bounces import imap_mailbox
from digest.outbox.bounces.reports import Finding
from digest.outbox.login.imap_login import why_password_is_refused
from digest.outbox.sender import drain
from digest.outbox.set_up_faults import IMAP
from tests.support.bounces import bounce_of, dovecot
from tests.support.oauth import EXPIRED, MAILBOX, SECRET
from tests.support.outbox import WRITERS, queue_for


@pytest.fixture(scope="module")
def running_dovecot(running_tenant):
    with dovecot(checks_tokens_at=f"{running_tenant.url}/check") as session:
        yield session


@pytest.fixture
def imap(running_dovecot, tenant, settings, db, clock):
    settings.BOUNCE_MAILBOX_URL = f"imap://{MAILBOX}@127.0.0.1:{running_dovecot.port}"
    return running_dovecot


def test_one_token_sends_a_message_and_reads_its_bounce_and_is_then_renewed(imap, exchange, tenant, settings, clock):
    queue_for("a")
    drain(WRITERS)
    imap.append("INBOX", None, '"25-Mar-2026 12:00:00 +0000"', bounce_of(exchange.raw[0]))
    assert (imap_mailbox.read_mailbox(), len(tenant.issued)) == ({Finding.BAD_ADDRESS: 1}, 1)
    clock.shift(timedelta(hours=1))
    assert (imap_mailbox.read_mailbox(), len(tenant.issued)) == ({}, 2)
    tenant.valid.clear()
    settings.BOUNCE_MAILBOX_URL = settings.BOUNCE_MAILBOX_URL.replace(MAILBOX, quote(MAILBOX))
    assert ([finding.grade for finding in mail.check_bounces()], len(tenant.issued)) == (["ok"], 3)


@pytest.mark.parametrize(
    ("at_tenant", "fault"),
    [
        ({"roles": ["SMTP.SendAsApp"]}, IMAP.no_consent),
        ({"has_service_principal": False}, IMAP.no_service_principal),
        ({"reply": EXPIRED}, faults.SECRET_EXPIRED),
    ],
)
def test_doctor_and_status_name_the_same_fault(imap, tenant, at_tenant, fault):
    vars(tenant).update(at_tenant)
    assert imap_mailbox.read_if_due() == {}
    with pytest.raises(OperatorError) as raised:
        list(mail.check_bounces())
    [problem] = collect_status()["problems"]
    assert (str(raised.value), fault.cause in problem, fault.remedy in problem) == (problem, True, True)
    assert [secret for secret in (SECRET, *tenant.issued) if secret in problem] == []


def test_exchange_takes_the_token_and_then_refuses_the_mailbox_and_hangs_up(tenant, settings):
    answers = ["* CAPABILITY IMAP4rev1 AUTH=XOAUTH2\r\n{tag} OK Done", "+ ", "{tag} OK AUTHENTICATE completed."]
    answers.append("{tag} BAD User is authenticated but not connected.")

    def converse():
        with listener.accept()[0] as connection, connection.makefile("r") as lines:
            connection.sendall(b"* OK Ready\r\n")
            for answer, line in zip(answers, lines, strict=False):
                if " " in line:  # The token comes with no tag.
                    tag = line.split()[0]
                connection.sendall(f"{answer.format(tag=tag)}\r\n".encode())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings.BOUNCE_MAILBOX_URL = f"imap://{MAILBOX}@127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=converse, daemon=True).start()
        with pytest.raises(OperatorError, match=r"may not open the mailbox .*Add-MailboxPermission"):
            imap_mailbox.try_logging_in()


@pytest.mark.parametrize(
    ("said", "host", "fault"),
    [
        ("LOGIN failed.", "outlook.office365.com", IMAP.passwords_off),
        ("Basic authentication is disabled.", "mail.example.edu", IMAP.passwords_off),
        ("[ALERT] Application-specific password required", "imap.gmail.com", IMAP.needs_app_password),
        ("LOGIN failed.", "mail.example.edu", IMAP.wrong_password),
    ],
)
def test_a_refused_password(said, host, fault):
    assert why_password_is_refused(said, host) == fault
