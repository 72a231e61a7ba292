"""Read the mailbox that bounces come back to, over IMAP."""

import imaplib
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone

from digest.errors import OperatorError
from digest.outbox import remedies, smtp_replies
from digest.outbox.bounces import parsing
from digest.outbox.bounces.reports import Finding, read_report
from digest.outbox.login.imap_login import accepted, opened_mailbox
from digest.outbox.models import BounceMailbox
from digest.outbox.transport import LoginError
from digest.plumbing.jobs import Job, Queue, ShouldStop
from digest.plumbing.locks import lock
from digest.plumbing.setbacks import SITE_WIDE_ERRORS

EVERY = timedelta(minutes=5)
OLDEST = timedelta(days=30)
MAILS_A_VISIT = 500

log = logging.getLogger(__name__)


def read_if_due() -> Counter[Finding]:
    """Read the bounce mailbox if it is due. A failure is not raised, but kept for the `status` command."""
    if _is_due():
        with suppress(OperatorError):
            return read_mailbox()
    return Counter()


def read_mailbox() -> Counter[Finding]:
    """Act on the mail that has come since the last visit, up to MAILS_A_VISIT, and count what was found."""
    with lock("bounce-mailbox"):
        position = _reading_position()
        position.next_read_at = timezone.now() + EVERY
        position.error = ""
        try:
            with _session() as session:
                return Counter(_read_new(session, position))
        except OperatorError as error:
            position.error = str(error)
            raise
        finally:
            position.save()


def try_logging_in() -> None:
    with _session() as session:
        session.noop()


def retry_now() -> None:
    """Make a mailbox that could not be read due, so that its error does not outlast the repair."""
    BounceMailbox.objects.exclude(error="").update(next_read_at=timezone.now())


def last_error() -> str:
    positions = BounceMailbox.objects.filter(name=_name()) if settings.BOUNCE_MAILBOX_URL else []
    return "".join(position.error for position in positions)


def _is_due() -> bool:
    return bool(settings.BOUNCE_MAILBOX_URL) and _reading_position().next_read_at <= timezone.now()


def _read_and_log(_: ShouldStop) -> None:
    for finding, count in read_if_due().items():
        log.info("Bounce mailbox: %s %s", count, finding)


def _name() -> str:
    url = urlsplit(settings.BOUNCE_MAILBOX_URL)
    return f"{url.username}@{url.hostname}{url.path}"[:500]


def _reading_position() -> BounceMailbox:
    return BounceMailbox.objects.get_or_create(name=_name())[0]


@contextmanager
def _session() -> Iterator[imaplib.IMAP4]:
    try:
        with opened_mailbox() as session:
            yield session
    except LoginError as error:
        why = remedies.describe(error.fault, str(error))
        raise OperatorError(f"The bounce mailbox cannot be read, since {why}") from error
    except (OSError, imaplib.IMAP4.error, UnicodeError) as error:
        cause = smtp_replies.tidy(str(error))
        raise OperatorError(f"The bounce mailbox cannot be read ({cause}). Check BOUNCE_MAILBOX_URL.") from error


def _read_new(session: imaplib.IMAP4, position: BounceMailbox) -> Iterator[Finding]:
    validity = int(session.response("UIDVALIDITY")[1][0] or 0)
    if validity != position.uid_validity:  # The server has numbered its mail anew.
        position.uid_validity = validity
        position.last_uid = 0
    since = f"{timezone.now() - OLDEST:%d-%b-%Y}"
    found = accepted(session.uid("SEARCH", f"UID {position.last_uid + 1}:* SINCE {since}"))
    # "N:*" always includes the last mail.
    new = sorted(
        uid for line in found if isinstance(line, bytes) for uid in map(int, line.split()) if uid > position.last_uid
    )
    for uid in new[:MAILS_A_VISIT]:
        for part in accepted(session.uid("FETCH", str(uid), f"(BODY.PEEK[]<0.{parsing.MAX_BYTES}>)")):
            if isinstance(part, tuple):
                yield _read_or_note_the_error(uid, part[1])
        position.last_uid = uid
    if new[MAILS_A_VISIT:]:
        position.next_read_at = timezone.now()


def _read_or_note_the_error(uid: int, raw: bytes) -> Finding:
    try:
        return read_report(raw)
    except SITE_WIDE_ERRORS:
        raise
    except Exception:
        log.exception("Mail %s of the bounce mailbox could not be read", uid)
        return Finding.UNREADABLE


READING_BOUNCES = Job(name="reading bounces", queue=Queue.FETCH, due=_is_due, run=_read_and_log, threads=1)
