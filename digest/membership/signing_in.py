"""Signing in by a mailed link. There are no passwords."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from accounts import access
from accounts.admission import is_admitted, is_at_our_domains
from accounts.models import Subscriber
from accounts.tokens import Purpose, make_token
from digest.membership.mailed_links import queue_link
from digest.outbox.ledger import withdraw
from digest.outbox.letters import Letter
from digest.outbox.link_letters import write_link_letter
from digest.outbox.mail_limits import THE_SITE
from digest.outbox.models import Delivery
from digest.plumbing.quotas import is_used_up
from digest.rendering.links import site_link

LINK_LIFE = timedelta(hours=1)
_SIGN_A_BROWSER_IN = (
    Delivery.Kind.SIGN_IN,
    Delivery.Kind.CONFIRMATION,
    Delivery.Kind.NEW_ADDRESS,
    Delivery.Kind.SSO_LINK,
)


def ask_to_sign_in(address: str, destination: str = "") -> None:
    """Queue a sign-in link if the address is a reader's. The caller learns nothing about whether it was."""
    # A private site's front page begins with this form, so newcomers use it too. Signing in subscribes nobody.
    if settings.PRIVATE_SITE and is_at_our_domains(address):
        Subscriber.objects.get_or_create(email=address)
    reader = Subscriber.objects.filter(email=address).first()
    if reader and is_admitted(reader):
        queue_link(reader, Delivery.Kind.SIGN_IN, LINK_LIFE, destination=destination)


def is_site_busy() -> bool:
    return is_used_up(THE_SITE, Delivery.Kind.SIGN_IN)


@transaction.atomic
def sign_out_everywhere(reader: Subscriber, keeps_identities: bool = False) -> None:
    """Sign the reader out of every browser, delete their API tokens, and withdraw the links that would sign in.

    Whoever was signed in could have made a token, and the links that we have mailed would sign them in again.
    Whoever could read the mailbox could also have linked an identity of their own by mail, so those go too.
    """
    if not keeps_identities:
        reader.identities.filter(is_confirmed_by_mail=True).delete()
    access.revoke(reader, Purpose.BROWSER)
    reader.api_tokens.all().delete()
    withdraw(reader.deliveries.filter(kind__in=_SIGN_A_BROWSER_IN))


def write_sign_in(delivery: Delivery) -> Letter:
    return write_link_letter(
        subject=f"Sign in to {settings.SITE_NAME}",
        heading="Sign in",
        text="Someone, we hope you, asked for a link to your page.",
        button="Open my page",
        link=site_link("sign-in-link", make_token(Purpose.SIGN_IN, delivery.link.pk)),
        small_print="The link works once, within an hour. Do not pass it on.",
    )
