"""What a mailbox at Microsoft or Google asks of the settings, beyond a login that works."""

from collections.abc import Iterator

from django.conf import settings

from digest.doctor.findings import Finding, ok, warning
from digest.outbox.hosted_mailboxes import MICROSOFT
from digest.outbox.login import imap_login, oauth_app, smtp_login
from digest.outbox.mime import bare_address
from digest.outbox.set_up_faults import SMTP


def check_allowance() -> Iterator[Finding]:
    allowance = settings.MAIL_ALLOWANCE
    limits = (
        ("SEND_RATE", settings.SEND_RATE, allowance.a_minute, "messages a minute"),
        ("DAILY_CAP", settings.DAILY_CAP, allowance.a_day, "messages a day"),
        ("SEND_CONNECTIONS", settings.SEND_CONNECTIONS, allowance.connections, "connections"),
    )
    if allowance.a_day and (kept := [f"{ours:,} {unit}" for _, ours, _, unit in limits if ours]):
        yield ok(f"Sending keeps to these limits: {', '.join(kept)}.")
    for name, ours, theirs, unit in limits:
        if allowance.company and ours and theirs and ours > theirs:
            yield warning(f"{name} is {ours:,}, but {allowance.company} usually allows {theirs:,} {unit}. Unset it.")


def check_addresses(is_tested: bool) -> Iterator[Finding]:
    """Microsoft checks the right to the mailbox and to the sender only once it has the whole message."""
    if not settings.MAIL_ALLOWANCE.is_one_mailbox:
        return
    mailbox = settings.EMAIL_HOST_USER
    sender = bare_address(settings.FROM_EMAIL)
    if settings.BOUNCE_ADDRESS and bare_address(settings.BOUNCE_ADDRESS).lower() != mailbox.lower():
        yield warning(
            f"{settings.MAIL_ALLOWANCE.company} may refuse or replace a BOUNCE_ADDRESS that is not the mailbox's own. "
            "Unset it, and bounces are still traced."
        )
    if is_tested:
        return
    if "@" in mailbox and sender.lower() != mailbox.lower():
        yield warning(
            f"FROM_EMAIL is {sender}, but the mailbox is {mailbox}. Only a message can show that it may send as "
            "another address. Add: --send-to ADDRESS"
        )
    elif smtp_login.uses_token():
        yield warning("Only a message can show that the app may send from the mailbox. Add: --send-to ADDRESS")


def check_password_will_last() -> Iterator[Finding]:
    if settings.MAIL_ALLOWANCE is MICROSOFT and settings.EMAIL_HOST_PASSWORD:
        yield warning(f"The password still works, but Microsoft 365 is ending passwords. {SMTP.passwords_off.remedy}")


def check_oauth_is_used() -> Iterator[Finding]:
    if settings.MAIL_OAUTH and not (smtp_login.uses_token() or imap_login.uses_token()):
        yield warning(
            "The MAIL_OAUTH_ settings are not used. They apply where EMAIL_URL or BOUNCE_MAILBOX_URL has a user and "
            f"no password, like {oauth_app.EXAMPLES['EMAIL_URL']}"
        )
