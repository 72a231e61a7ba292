"""Open the bounce mailbox, and name the fault if the server refuses."""

import imaplib
import re
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import SplitResult, unquote, urlsplit

from django.conf import settings

from digest.outbox import set_up_faults as faults
from digest.outbox import smtp_replies
from digest.outbox.hosted_mailboxes import MICROSOFT_HOSTS
from digest.outbox.login import oauth_app, xoauth2
from digest.outbox.login.token_server import Token
from digest.outbox.login.tokens import TokenRefusedError, with_token
from digest.outbox.set_up_faults import IMAP, Fault
from digest.outbox.transport import LoginError

# RFC 5530's marks for a refusal that is not about who we are.
_OTHER_CAUSES = re.compile(r"\[(UNAVAILABLE|PRIVACYREQUIRED|SERVERBUG|LIMIT|INUSE)\]")


def uses_token() -> bool:
    url = urlsplit(settings.BOUNCE_MAILBOX_URL)
    return oauth_app.uses_token(settings.MAIL_OAUTH, url.username, url.password)


@contextmanager
def opened_mailbox() -> Iterator[imaplib.IMAP4]:
    """A session in the mailbox's folder, for reading only. Raises LoginError, or what imaplib raises."""
    session = with_token(_open) if uses_token() else _open(None)
    try:
        yield session
    finally:
        _leave(session)


def accepted(answer: tuple[str, list]) -> list:
    status, data = answer
    if status != "OK":
        raise imaplib.IMAP4.error(b" ".join(filter(None, data)).decode(errors="replace"))
    return data


def _open(token: Token | None) -> imaplib.IMAP4:
    url = urlsplit(settings.BOUNCE_MAILBOX_URL)
    host = url.hostname or ""
    timeout = settings.EMAIL_TIMEOUT
    tls = ssl.create_default_context()
    if url.scheme == "imaps":
        session: imaplib.IMAP4 = imaplib.IMAP4_SSL(host, url.port or 993, ssl_context=tls, timeout=timeout)
    else:
        session = imaplib.IMAP4(host, url.port or 143, timeout)
    with ExitStack() as on_failure:
        on_failure.callback(_leave, session)
        if url.scheme == "imap+tls":
            session.starttls(tls)
        if token:
            _with_token(session, unquote(url.username or ""), token)
        else:
            _with_password(session, url)
        _select(session, unquote(url.path).strip("/") or "INBOX", token)
        on_failure.pop_all()
    return session


def _with_token(session: imaplib.IMAP4, user: str, token: Token) -> None:
    if f"AUTH={xoauth2.MECHANISM}" not in session.capabilities:
        raise LoginError(IMAP.tokens_off)
    # A second challenge is the server's complaint, and is answered with an empty line.
    answers = iter([xoauth2.credentials(user, token)])
    try:
        session.authenticate(xoauth2.MECHANISM, lambda _: next(answers, b""))
    except imaplib.IMAP4.error as error:
        said = smtp_replies.tidy(xoauth2.without_token(_words(error), user, token))
        # The error itself is left out, since it may quote the token.
        if not _is_refusal(error):
            raise imaplib.IMAP4.error(said) from None
        raise TokenRefusedError(xoauth2.why_refused(token, IMAP), said) from None


def _with_password(session: imaplib.IMAP4, url: SplitResult) -> None:
    try:
        session.login(unquote(url.username or ""), unquote(url.password or ""))
    except imaplib.IMAP4.error as error:
        said = smtp_replies.tidy(_words(error))
        if not _is_refusal(error):
            raise imaplib.IMAP4.error(said) from error
        raise LoginError(why_password_is_refused(said, url.hostname or ""), said) from error


def why_password_is_refused(said: str, host: str) -> Fault:
    # Microsoft 365 takes no password at all, though it may say only that the login failed.
    if host in MICROSOFT_HOSTS or re.search(r"basic ?auth", said, re.IGNORECASE):
        return IMAP.passwords_off
    return IMAP.needs_app_password if "application-specific password" in said.lower() else IMAP.wrong_password


def _select(session: imaplib.IMAP4, folder: str, token: Token | None) -> None:
    try:
        accepted(session.select(f'"{folder}"', readonly=True))
    except imaplib.IMAP4.error as error:
        if token and (said := re.search(r"user is authenticated but not connected", str(error), re.IGNORECASE)):
            raise TokenRefusedError(faults.IMAP_NOT_CONNECTED, said[0]) from error
        raise


def _is_refusal(error: imaplib.IMAP4.error) -> bool:
    return not (isinstance(error, imaplib.IMAP4.abort) or _OTHER_CAUSES.search(_words(error)))


def _words(error: Exception) -> str:
    words = error.args[0] if error.args else ""
    return words.decode(errors="replace") if isinstance(words, bytes) else str(words)


def _leave(session: imaplib.IMAP4) -> None:
    # A server that has refused us may have hung up, and that must not hide what it said.
    try:
        session.logout()
    except (OSError, imaplib.IMAP4.error):
        with suppress(OSError):
            session.shutdown()
