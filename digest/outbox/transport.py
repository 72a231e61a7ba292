"""Hand a message to the mail server, and say what became of it."""

import re
import smtplib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends import smtp

from digest.errors import OperatorError
from digest.outbox.models import Delivery

State = Delivery.State


class MailServerError(OperatorError):
    """The fault lies with the server or our set-up, not with any one message, and nothing was handed over."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(f"Mail cannot be sent ({cause}). Check EMAIL_URL and FROM_EMAIL; the mail stays queued.")


@dataclass(frozen=True)
class Outcome:
    state: Delivery.State
    reply: str = ""
    bad_address: bool = False


class _WatchedSMTP(smtplib.SMTP):
    """A drop before the body and a drop after it raise the same error, yet only the first is safe to retry."""

    body_started = False

    def data(self, msg: Any) -> tuple[int, bytes]:
        self.body_started = True
        return super().data(msg)


class _WatchedSMTPOverTLS(_WatchedSMTP, smtplib.SMTP_SSL):
    pass


class SMTPBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _WatchedSMTPOverTLS if self.use_ssl else _WatchedSMTP


class Transport:
    """One connection, reused from message to message."""

    def __init__(self) -> None:
        is_smtp = settings.EMAIL_BACKEND == "django.core.mail.backends.smtp.EmailBackend"
        self.backend: Any = SMTPBackend() if is_smtp else get_connection()

    def open(self) -> None:
        try:
            self.backend.open()
        except OSError as error:
            self.close()
            raise MailServerError(_describe(error)) from error

    def close(self) -> None:
        with suppress(OSError):
            self.backend.close()

    def send(self, message: EmailMessage) -> Outcome:
        session = self.backend.connection if isinstance(self.backend, SMTPBackend) else None
        if isinstance(session, _WatchedSMTP):
            session.body_started = False
        try:
            self.backend.send_messages([message])
        except OSError as error:
            # After a 421 or a drop the connection is dead; a fresh one is right after any refusal.
            self.close()
            return _judge(error, body_started=isinstance(session, _WatchedSMTP) and session.body_started)
        return Outcome(State.SENT)


def _judge(error: OSError, body_started: bool) -> Outcome:
    reply = _describe(error)
    if not isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException):
        return Outcome(State.UNKNOWN if body_started else State.DEFERRED, reply)
    if reply.startswith("4"):
        return Outcome(State.DEFERRED, reply)
    is_our_fault = re.search(r"^53\d|\b5\.1\.[78]\b|relay(ing| access)? (denied|not)|sender address", reply, re.I)
    if isinstance(error, smtplib.SMTPSenderRefused) or is_our_fault:
        raise MailServerError(reply)
    if not reply.startswith("5"):  # Not an SMTP reply at all.
        return Outcome(State.UNKNOWN if body_started else State.DEFERRED, reply)
    return Outcome(State.FAILED, reply, bad_address=bool(re.search(r"\b5\.(1\.(1|2|3|6|10)|2\.1)\b", reply)))


def _describe(error: OSError) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, text = next(iter(error.recipients.values()))
    elif isinstance(error, smtplib.SMTPResponseException):
        code, text = error.smtp_code, error.smtp_error  # type: ignore[assignment]
    else:
        return f"{type(error).__name__}: {error}"
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return " ".join(f"{code} {words}".replace("\0", "").split())[:1_000]
