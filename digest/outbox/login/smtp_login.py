"""Log in to an SMTP server, and name the fault if it refuses. The sender and `doctor` both come through here."""

import base64
import smtplib

from django.conf import settings

from digest.outbox import set_up_faults as faults
from digest.outbox import smtp_replies
from digest.outbox.login import oauth_app, xoauth2
from digest.outbox.login.token_server import Token
from digest.outbox.login.tokens import TokenRefusedError
from digest.outbox.set_up_faults import SMTP, Fault
from digest.outbox.transport import LoginError, SetUpError

_GO_ON = 334
_LOGGED_IN = 235
_WANTS_TLS = (530, 538)


def uses_token() -> bool:
    return oauth_app.uses_token(settings.MAIL_OAUTH, settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD)


def has_login() -> bool:
    return uses_token() or bool(settings.EMAIL_HOST_USER and settings.EMAIL_HOST_PASSWORD)


def log_in(session: smtplib.SMTP, token: Token | None) -> None:
    """Log in with the token, or else with the password if there is one.

    Raises SetUpError if the server refuses for good, and OSError if it fails or asks us to come back later.
    """
    if not has_login():
        return
    if not session.has_extn("auth"):
        raise LoginError(faults.NO_LOGIN_TAKEN)
    if token:
        _with_token(session, token)
    else:
        _with_password(session)


def _with_token(session: smtplib.SMTP, token: Token) -> None:
    if xoauth2.MECHANISM not in _mechanisms(session):
        raise LoginError(SMTP.tokens_off, _offer(session))
    user = settings.EMAIL_HOST_USER
    # The token gets a line of its own, since a command may have only 512 bytes.
    code, text = session.docmd("AUTH", xoauth2.MECHANISM)
    if code == _GO_ON:
        code, text = session.docmd(base64.b64encode(xoauth2.credentials(user, token)).decode())
    # Google and Dovecot send their complaint as a challenge, and refuse once it is answered.
    if code == _GO_ON:
        code, text = session.docmd("")
    if code == _LOGGED_IN:
        return
    said = smtp_replies.of_smtp(code, xoauth2.without_token(text.decode(errors="replace"), user, token))
    _raise_unless_about_login(code, said)
    if _fault_shown_in(said) == faults.SMTP_AUTH_OFF:
        raise LoginError(faults.SMTP_AUTH_OFF, said)
    raise TokenRefusedError(xoauth2.why_refused(token, SMTP), said)


def _with_password(session: smtplib.SMTP) -> None:
    try:
        session.login(settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD)
    except smtplib.SMTPResponseException as error:
        said = smtp_replies.of_smtp(error.smtp_code, error.smtp_error)
        _raise_unless_about_login(error.smtp_code, said)
        raise LoginError(_why_password_is_refused(said), said) from error
    except UnicodeError:
        raise LoginError(SMTP.wrong_password, "they may hold only ASCII characters") from None
    except smtplib.SMTPServerDisconnected:
        raise
    except smtplib.SMTPException as error:  # It offers no mechanism that takes a password.
        fault = SMTP.passwords_off if xoauth2.MECHANISM in _mechanisms(session) else faults.NO_LOGIN_TAKEN
        raise LoginError(fault, _offer(session)) from error


def _raise_unless_about_login(code: int, said: str) -> None:
    if code // 100 != 5:
        raise OSError(said)
    if code in _WANTS_TLS and any(word in said.lower() for word in ("tls", "encryption")):
        raise SetUpError(said)


def _why_password_is_refused(said: str) -> Fault:
    words = said.lower()
    if "application-specific password" in words or "p=badcredentials" in words:
        return SMTP.needs_app_password
    if shown := _fault_shown_in(said):
        return shown
    # Microsoft gives this status to a wrong password and a locked account too. Its other uses are all policies.
    is_policy = "5.7.139" in words and not any(sign in words for sign in ("incorrect", "account locked"))
    return SMTP.passwords_off if is_policy else SMTP.wrong_password


def _fault_shown_in(said: str) -> Fault | None:
    limit = smtp_replies.sender_limit(said)
    return limit.fault if limit and limit.fault != faults.NO_LOGIN_GIVEN else None


def _mechanisms(session: smtplib.SMTP) -> list[str]:
    return session.esmtp_features["auth"].upper().split()


def _offer(session: smtplib.SMTP) -> str:
    return smtp_replies.tidy(f"it offers {', '.join(_mechanisms(session)) or 'no mechanism'}")
