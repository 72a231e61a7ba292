"""Linking a provider's identity to an account. Nothing here subscribes anyone, or changes an account's address."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts.admission import may_join, require_allowed
from accounts.models import Subscriber
from accounts.tokens import Purpose, make_token
from digest.membership.mailed_links import spend
from digest.membership.models import Identity, OneTimeLink
from digest.membership.signing_in import LINK_LIFE
from digest.membership.sso.claims import Person
from digest.outbox.letters import Letter
from digest.outbox.link_letters import write_link_letter
from digest.outbox.mail_limits import may_mail
from digest.outbox.models import Delivery
from digest.rendering.links import site_link

MAX_IDENTITIES = 5


def account_of(person: Person) -> Subscriber | None:
    return Subscriber.objects.filter(identities__issuer=person.issuer, identities__subject=person.subject).first()


def may_link_to(address: str) -> bool:
    """On a public site, SIGNUP_DOMAINS holds only for new accounts."""
    return may_join(address) or (not settings.PRIVATE_SITE and Subscriber.objects.filter(email=address).exists())


@transaction.atomic
def link_verified(person: Person) -> Subscriber:
    """Link the identity to the account of its verified address, which is made if need be. Raises ValidationError."""
    if not person.is_address_verified:
        raise ValidationError("That address has to be confirmed by mail.")
    return _link(person, person.address, is_confirmed_by_mail=False)


@transaction.atomic
def ask_to_link(person: Person, address: str, destination: str) -> None:
    """Queue the mail by which an address's owner agrees to the link. The caller learns nothing about the address.

    Raises SiteBusyError.
    """
    kind = Delivery.Kind.SSO_LINK
    if may_mail(address, kind) and may_link_to(address):
        reader, _ = Subscriber.objects.select_for_update().get_or_create(email=address)
        delivery = Delivery.objects.create(subscriber=reader, kind=kind, expires_at=timezone.now() + LINK_LIFE)
        OneTimeLink.objects.create(delivery=delivery, destination=destination, identity=person.fingerprint)


def write_link_request(delivery: Delivery) -> Letter:
    return write_link_letter(
        subject=f"Confirm your address for {settings.SITE_NAME}",
        heading="Confirm your address",
        text=f"Someone, we hope you, signed in with {settings.OIDC_NAME} and gave this address as theirs.",
        button="Review and confirm",
        link=site_link("sso-confirm", make_token(Purpose.SSO_LINK, delivery.link.pk)),
        small_print="Open the link in the browser where you signed in. It works once, within an hour.",
    )


@transaction.atomic
def link_confirmed(link: OneTimeLink, person: Person) -> bool:
    """Spend a mailed link, and link the identity that asked for it. False if it is spent, or another's.

    Raises ValidationError.
    """
    if link.identity != person.fingerprint or not spend(link):
        return False
    _link(person, link.delivery.subscriber.email, is_confirmed_by_mail=True)
    return True


def unlink(reader: Subscriber, identity_id: int) -> bool:
    return bool(reader.identities.filter(pk=identity_id).delete()[0])


def _link(person: Person, address: str, is_confirmed_by_mail: bool) -> Subscriber:
    if not may_link_to(address):
        require_allowed(address)
    reader, _ = Subscriber.objects.select_for_update().get_or_create(email=address)
    details = {"subscriber": reader, "label": person.label, "is_confirmed_by_mail": is_confirmed_by_mail}
    identity, _ = Identity.objects.get_or_create(issuer=person.issuer, subject=person.subject, defaults=details)
    if identity.subscriber_id != reader.pk:
        raise ValidationError("That sign-in is linked to another account. Remove it there first, under Account.")
    if reader.identities.count() > MAX_IDENTITIES:
        raise ValidationError(f"An account may have {MAX_IDENTITIES} linked sign-ins. Remove one under Account first.")
    Subscriber.objects.filter(pk=reader.pk, claimed_at=None).update(claimed_at=timezone.now())
    return reader
