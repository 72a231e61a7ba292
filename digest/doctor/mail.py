"""The links in mail, the way out, and the way back for bounces."""

from collections.abc import Iterator
from contextlib import closing

from django.conf import settings

from digest.doctor import hosted_mailbox
from digest.doctor.findings import Finding, Grade, fault, ok, warning
from digest.doctor.smtp_server import check_relay
from digest.environment import is_local
from digest.jobs.monitoring.site_address import doubt_about_address, is_address_local
from digest.outbox import local_mailbox, remedies
from digest.outbox.bounces import imap_mailbox
from digest.outbox.letters import Letter
from digest.outbox.mime import bare_address
from digest.outbox.models import Delivery
from digest.outbox.operator_mail import send_directly
from digest.outbox.provider_rules import what_will_not_work, why_webhook_fails
from digest.outbox.sender import new_transport
from digest.outbox.smtp import SMTPTransport
from digest.outbox.transport import SetUpError

# Mailpit, MailHog and their like listen elsewhere.
PORTS_OF_REAL_SERVERS = (25, 465, 587)


def check_links() -> Iterator[Finding]:
    sender = bare_address(settings.FROM_EMAIL)
    if local_mailbox.is_in_use() or not (doubt := doubt_about_address()):
        yield ok(f"They lead to {settings.SITE_URL}.")
    else:
        yield fault(doubt) if is_address_local() and not _is_a_trial() else warning(doubt)
    if not (local_mailbox.is_in_use() or _is_a_trial()) and is_local(sender.rpartition("@")[2]):
        yield fault(f"Mail from {sender} will be refused. Set FROM_EMAIL to an address at your own domain.")


def check_sending(send_to: str) -> Iterator[Finding]:
    relay = None
    if local_mailbox.is_in_use():
        yield warning("It stays in the local mailbox, and reaches nobody. Set EMAIL_URL.")
    elif isinstance(transport := new_transport(), SMTPTransport):
        yield (relay := check_relay())
        if relay.grade == Grade.OK:
            yield from hosted_mailbox.check_allowance()
            yield from hosted_mailbox.check_password_will_last()
            yield from hosted_mailbox.check_addresses(is_tested=bool(send_to))
    else:
        try:
            with closing(transport):
                transport.open()
        except SetUpError as error:
            yield fault(f"The provider cannot be used: {error}")
        else:
            if not send_to:
                yield warning("Only a message can test a provider's key. Add: --send-to ADDRESS")
        yield from map(warning, what_will_not_work(settings.MAIL_PROVIDER))
    yield from hosted_mailbox.check_oauth_is_used()
    if send_to:
        yield _send_test(send_to, relay)
    if not (local_mailbox.is_in_use() or settings.OPERATOR_EMAIL):
        yield warning("Nobody is told of a problem that lasts. Set OPERATOR_EMAIL.")


def _send_test(address: str, relay: Finding | None) -> Finding:
    outcome = send_directly(address, Letter(f"Test: {settings.SITE_NAME}", f"Mail from {settings.SITE_URL} arrives."))
    if outcome.state == Delivery.State.SENT:
        return ok("The test was taken.")
    if not (known := remedies.fault_in(outcome.reply)):
        return fault(f"The test was not taken: {outcome.reply}")
    if relay and known.remedy in relay.text:
        return warning("The test was not taken, for the same cause.")
    return fault(f"The test was not taken, since {remedies.describe(known, outcome.reply)}")


def check_bounces() -> Iterator[Finding]:
    if settings.BOUNCE_MAILBOX_URL:
        imap_mailbox.try_logging_in()
        yield ok("The bounce mailbox opens.")
    elif settings.MAIL_PROVIDER and (remedy := why_webhook_fails(settings.MAIL_PROVIDER)):
        yield warning(f"The provider cannot report them. {remedy}")
    elif not (settings.MAIL_PROVIDER or local_mailbox.is_in_use()):
        yield warning("They are not read, unless you pipe them to read_bounces. Set BOUNCE_MAILBOX_URL.")


def _is_a_trial() -> bool:
    """Whether mail is only being tried out: it goes to a mail catcher nearby, with no login and no real sender."""
    is_nearby = is_local(settings.EMAIL_HOST) or "." not in settings.EMAIL_HOST
    is_catcher = is_nearby and int(settings.EMAIL_PORT) not in PORTS_OF_REAL_SERVERS and not settings.EMAIL_HOST_USER
    return is_catcher and is_local(bare_address(settings.FROM_EMAIL).rpartition("@")[2])
