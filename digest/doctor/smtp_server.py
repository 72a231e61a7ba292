"""Talk to the SMTP server as far as naming a recipient, and say which setting is wrong. No mail is sent."""

import smtplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from django.conf import settings

from digest.doctor.findings import Finding, fault, ok
from digest.outbox import remedies, set_up_faults, smtp_replies
from digest.outbox.login import smtp_login
from digest.outbox.login.token_server import fetch_token
from digest.outbox.mime import bare_address
from digest.outbox.transport import LoginError, SetUpError

SECONDS = 5
PLAIN = "smtp"
STARTTLS = "smtp+tls"
TLS = "smtp+ssl"
USUAL_PORTS = "smtp+tls://…:587, smtp+ssl://…:465 or, on this machine, smtp://…:25"


def check_relay() -> Finding:
    mode = TLS if settings.EMAIL_USE_SSL else STARTTLS if settings.EMAIL_USE_TLS else PLAIN
    where = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        socket.create_connection((settings.EMAIL_HOST, int(settings.EMAIL_PORT)), SECONDS).close()
    except socket.gaierror:
        return fault(f"There is no host {settings.EMAIL_HOST}. Check EMAIL_URL, and percent-encode its password.")
    except (OSError, UnicodeError) as error:
        advice = f"Check the port in EMAIL_URL (usually {USUAL_PORTS}), and that no firewall blocks it."
        return fault(f"Nothing answers at {where} ({error}). {advice}")
    timeout = min(settings.EMAIL_TIMEOUT or SECONDS, 3 * SECONDS)
    try:
        with _greeted(mode, ssl.create_default_context(), timeout) as session:
            return _log_in(session, mode) or _name_sender_and_recipient(session, mode) or ok(_success(where))
    except ssl.SSLCertVerificationError as error:
        advice = "Use the host name that it was issued for, or name your own authority's in SSL_CERT_FILE."
        return fault(f"The TLS certificate of {where} is not trusted ({error.verify_message}). {advice}")
    except OSError as error:
        return fault(_why_no_greeting(where, mode, error))


@contextmanager
def _greeted(mode: str, tls: ssl.SSLContext, timeout: float) -> Iterator[smtplib.SMTP]:
    host = settings.EMAIL_HOST
    port = int(settings.EMAIL_PORT)
    if mode == TLS:
        session: smtplib.SMTP = smtplib.SMTP_SSL(host, port, timeout=timeout, context=tls)
    else:
        session = smtplib.SMTP(host, port, timeout=timeout)
    with closing(session):
        if mode == STARTTLS:
            session.starttls(context=tls)
        session.ehlo_or_helo_if_needed()
        yield session


def _why_no_greeting(where: str, mode: str, error: OSError) -> str:
    # These only ask how the server speaks, and give it no password.
    any_certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    any_certificate.check_hostname = False
    any_certificate.verify_mode = ssl.CERT_NONE
    for other in (other for other in (TLS, STARTTLS, PLAIN) if other != mode):
        with suppress(OSError), _greeted(other, any_certificate, SECONDS):
            if (mode, other) != (PLAIN, STARTTLS):
                return f"The TLS mode is wrong for {where}. Begin EMAIL_URL with {other}://"
    return f"{where} does not answer as a mail server does ({error}). Check the port: usually {USUAL_PORTS}."


def _log_in(session: smtplib.SMTP, mode: str) -> Finding | None:
    try:
        # Always a new token, since one that was kept says nothing of the secret.
        app = settings.MAIL_OAUTH if smtp_login.uses_token() else None
        smtp_login.log_in(session, fetch_token(app) if app else None)
    except SetUpError as error:
        may_want_tls = not isinstance(error, LoginError) or error.fault == set_up_faults.NO_LOGIN_TAKEN
        advice = (may_want_tls and _wants_tls(session, mode)) or remedies.explain(str(error))
        return fault(advice or f"The login was refused ({error}). Check EMAIL_URL.")
    except OSError as error:
        said = smtp_replies.tidy(str(error))
        return fault(f"The server did not finish the login ({said}). Try again later, or ask its administrator.")
    return None


def _name_sender_and_recipient(session: smtplib.SMTP, mode: str) -> Finding | None:
    code, text = session.mail(bare_address(settings.BOUNCE_ADDRESS or settings.FROM_EMAIL).replace("{id}", "doctor"))
    if is_sender_taken := code == 250:
        code, text = session.rcpt(bare_address(settings.OPERATOR_EMAIL or settings.FROM_EMAIL))
    with suppress(OSError):
        session.rset()
    said = smtp_replies.of_smtp(code, text)
    # The sender's own address need not have a mailbox.
    if code in (250, 251) or (is_sender_taken and smtp_replies.is_bad_address(said) and not settings.OPERATOR_EMAIL):
        return None
    tls_advice = _wants_tls(session, mode) if code == 530 else ""
    if not tls_advice and (explained := remedies.explain(said)):
        return fault(explained)
    if code == 530:
        advice = tls_advice or set_up_faults.NO_LOGIN_GIVEN.remedy
    elif is_sender_taken:
        advice = "Check that this login may send as FROM_EMAIL, and to OPERATOR_EMAIL."
    else:
        advice = "Check that this login may send as FROM_EMAIL."
    return fault(f"The server would refuse our mail ({said}). {advice}")


def _wants_tls(session: smtplib.SMTP, mode: str) -> str:
    is_offered = mode == PLAIN and session.has_extn("starttls")
    return f"The server wants TLS first. Begin EMAIL_URL with {STARTTLS}://" if is_offered else ""


def _success(where: str) -> str:
    login = "our OAuth token" if smtp_login.uses_token() else "our login"
    taken = f"{login} and our sender" if smtp_login.has_login() else "our sender"
    return f"{where} takes {taken}."
