import ssl
from datetime import timedelta

import pytest

from accounts.models import Subscriber
from digest.doctor import mail
from digest.doctor.smtp_server import check_relay
from digest.jobs.monitoring.status import collect_status
from digest.outbox import ledger, pausing
from digest.outbox import set_up_faults as faults
from digest.outbox.hosted_mailboxes import MICROSOFT
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from digest.outbox.set_up_faults import SMTP, Fault
from digest.plumbing import locks
from tests.support.oauth import EXPIRED, MAILBOX, SECRET, OAuthMailServer
from tests.support.outbox import WRITERS, queue_for, states
from tests.support.web_server import Reply

UNSUCCESSFUL = "535 5.7.139 Authentication unsuccessful,"
NO_BASIC = "550 5.7.30 Basic authentication is not supported for Client Submission"
AUTH_OFF = f"{UNSUCCESSFUL} SmtpClientAuthentication is disabled for the Tenant."
NOT_OURS = Fault("the login may not send as this sender", "give the login Send As permission")


def after_every_body(reply):
    return {"after_body": {f"{name}@example.org": reply for name in ("a", "b", "operator")}}


def test_the_token_goes_only_after_starttls_and_only_to_a_trusted_server(
    exchange, tenant, settings, certificate, monkeypatch
):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate)
    with OAuthMailServer(tenant, tls_context=tls, require_starttls=True) as server:
        settings.EMAIL_PORT, settings.EMAIL_USE_TLS = server.port, True
        queue_for("a")
        assert (drain(WRITERS), len(server.raw)) == ({"sent": 1}, 1)
        monkeypatch.delenv("SSL_CERT_FILE")
        assert ("not trusted" in check_relay().text, len(tenant.issued)) == (True, 1)


def test_a_connection_is_replaced_before_its_token_expires(exchange, tenant, clock):
    queue_for("abcde")
    exchange.on_lapse = ("DATA", "554 5.6.0 This would fail the message")
    exchange.after_each_message = lambda: clock.shift(timedelta(minutes=28))
    assert drain(WRITERS) == {"sent": 5}
    assert (len(exchange.raw), len(exchange.sessions), len(tenant.issued)) == (5, 3, 3)


@pytest.mark.parametrize(
    "on_lapse",
    [
        ("MAIL", "530 5.7.57 Client not authenticated to send mail"),
        ("DATA", "535 5.7.3 Authentication unsuccessful"),
        ("DATA", "451 4.7.0 Session invalidated - AccessTokenExpired"),
    ],
)
def test_a_token_that_is_revoked_during_a_connection_costs_no_attempt(exchange, tenant, on_lapse):
    queue_for("abc")
    exchange.on_lapse, exchange.after_each_message = on_lapse, tenant.valid.clear
    assert (drain(WRITERS), len(exchange.raw), pausing.current()) == ({"sent": 3}, 3, None)
    assert set(Delivery.objects.values_list("attempts", flat=True)) == {1}


def test_a_secret_that_expires_during_a_connection_leaves_nothing_in_doubt(exchange, tenant):
    def expire():
        tenant.valid.clear()
        tenant.reply = EXPIRED

    queue_for("abc")
    exchange.on_lapse, exchange.after_each_message = ("DATA", "535 5.7.3 No"), expire
    drain(WRITERS)
    assert states() == ["sent", "deferred", "queued"]
    assert faults.SECRET_EXPIRED.remedy in pausing.describe(pausing.current())


def test_a_kept_token_that_is_refused_is_renewed_once(exchange, tenant):
    queue_for("a")
    drain(WRITERS)
    tenant.valid.clear()
    queue_for("b")
    assert (drain(WRITERS), len(tenant.issued), pausing.current()) == ({"sent": 1}, 2, None)
    tenant.has_service_principal = False
    queue_for("c")
    assert (drain(WRITERS), len(tenant.issued), bool(pausing.current())) == ({}, 3, True)


@pytest.mark.parametrize(
    ("password", "at_tenant", "at_exchange", "fault"),
    [
        ("pw", {}, {"at_login": f"{UNSUCCESSFUL} basic authentication is disabled."}, SMTP.passwords_off),
        ("pw", {}, {"at_login": f"{UNSUCCESSFUL} the request did not meet the criteria"}, SMTP.passwords_off),
        ("pw", {}, {"at_login": NO_BASIC}, SMTP.passwords_off),
        ("pw", {}, {"at_sender": NO_BASIC}, SMTP.passwords_off),
        ("pw", {}, {"mechanisms": "XOAUTH2"}, SMTP.passwords_off),
        ("pw", {}, {"at_login": AUTH_OFF}, faults.SMTP_AUTH_OFF),
        ("pw", {}, {"at_login": f"{UNSUCCESSFUL} the user credentials were incorrect."}, SMTP.wrong_password),
        ("pw", {}, {"at_login": "534 5.7.9 Application-specific password required."}, SMTP.needs_app_password),
        ("", {}, {"at_login": AUTH_OFF}, faults.SMTP_AUTH_OFF),
        ("", {}, {"mechanisms": "LOGIN"}, SMTP.tokens_off),
        ("", {"roles": []}, {}, SMTP.no_consent),
        ("", {"roles": ["IMAP.AccessAsApp"]}, {}, SMTP.no_consent),
        ("", {"has_service_principal": False}, {}, SMTP.no_service_principal),
        ("", {"reply": '{"access_token": "opaque"}'}, {}, SMTP.token_refused),
        ("", {"reply": EXPIRED}, {}, faults.SECRET_EXPIRED),
        ("", {"reply": Reply("Down", 503)}, {}, faults.TOKEN_SERVER_DOWN),
        ("", {}, after_every_body("430 4.2.0 STOREDRV; mailbox logon failure"), faults.NO_MAILBOX_PERMISSION),
        ("", {}, after_every_body(f"554 5.2.252 SendAsDenied; {'1.36674:0A00, ' * 60}"), NOT_OURS),
        ("", {}, {"at_sender": "550 5.7.60 SMTP; Client does not have permissions to send as this sender"}, NOT_OURS),
    ],
)
def test_doctor_and_status_name_the_same_fault_and_mail_waits(
    exchange, tenant, settings, clock, caplog, password, at_tenant, at_exchange, fault
):
    settings.EMAIL_HOST_PASSWORD = password
    healthy = {name: vars(tenant)[name] for name in at_tenant}
    vars(tenant).update(at_tenant)
    vars(exchange).update(at_exchange)
    queue_for("ab")
    drain(WRITERS)
    assert set(states()) <= {"queued", "deferred"}
    assert set(Subscriber.objects.values_list("state", flat=True)) == {"active"}

    [diagnosis] = [finding.text for finding in mail.check_sending("operator@example.org") if finding.grade == "FAULT"]
    problem = collect_status()["problems"][0]
    for text in (diagnosis, problem):
        assert (fault.cause[1:] in text, fault.remedy in text, len(text) < 700) == (True, True, True), text
    assert [secret for secret in (SECRET, *tenant.issued) if secret in diagnosis + problem + caplog.text] == []

    vars(tenant).update(healthy)
    exchange.reset()
    clock.shift(timedelta(minutes=5))
    assert (drain(WRITERS), len(exchange.raw), pausing.current()) == ({"sent": 2}, 2, None)


@pytest.mark.parametrize("quoted", ["{token}", "{line}"])
def test_a_token_that_the_server_quotes_in_part_is_hidden(exchange, quoted):
    exchange.at_login = f"501 5.5.2 Cannot read {quoted}"
    assert "(501 5.5.2 Cannot read [token])" in check_relay().text


def test_a_login_that_is_put_off_is_not_blamed_on_the_set_up(exchange):
    exchange.at_login = "451 4.7.0 Temporary server error"
    assert check_relay().text.startswith("The server did not finish the login (451 4.7.0")


def test_doctor_says_what_only_a_message_can_show(exchange, settings):
    def warnings(send_to=""):
        return " ".join(finding.text for finding in mail.check_sending(send_to) if finding.grade != "ok")

    settings.MAIL_ALLOWANCE, settings.OPERATOR_EMAIL = MICROSOFT, "operator@example.org"
    assert warnings().startswith("Only a message can show that the app may send from the mailbox")
    assert (warnings("operator@example.org"), len(exchange.raw)) == ("", 1)
    settings.FROM_EMAIL, settings.BOUNCE_ADDRESS, settings.SEND_RATE = "lab@example.edu", "back+{id}@example.edu", 60
    said = warnings()
    for words in (f"but the mailbox is {MAILBOX}", "replace a BOUNCE_ADDRESS", "usually allows 30 messages a minute"):
        assert words in said
    settings.EMAIL_HOST_PASSWORD = "left in"
    said = warnings()
    assert ("The MAIL_OAUTH_ settings are not used" in said, "is ending passwords" in said) == (True, True)


def test_a_sender_beyond_the_allowed_connections_leaves_the_mail_to_the_others(exchange, settings, monkeypatch):
    # Locks in the database would be granted twice to the one connection that a test has.
    monkeypatch.setattr(ledger, "lock", locks._file_lock)
    settings.SEND_CONNECTIONS = 2
    queue_for("a")
    with ledger.sender_slot():
        with ledger.sender_slot():
            assert (drain(WRITERS), states()) == ({}, ["queued"])
        assert drain(WRITERS) == {"sent": 1}
