"""Changing a reader's address, once the new one is confirmed."""

from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts import states
from accounts.admission import is_admitted, require_allowed, require_still_allowed
from accounts.erasure import welcome_back
from accounts.models import Subscriber
from accounts.tokens import Purpose, make_token
from digest.feedback.models import Vote
from digest.labs.members import forget_invitations_to
from digest.membership.mailed_links import queue_link, spend
from digest.membership.models import OneTimeLink
from digest.membership.personal_data import delete_subscribers
from digest.membership.signing_in import sign_out_everywhere
from digest.outbox.ledger import withdraw
from digest.outbox.letters import Letter
from digest.outbox.link_letters import write_link_letter
from digest.outbox.models import Delivery
from digest.plumbing.quotas import Quota, may_use
from digest.rendering.links import site_link

LINK_LIFE = timedelta(days=1)
MOVES = Quota("moves", 10, timedelta(days=1))


def ask_for_new_address(reader: Subscriber, address: str) -> None:
    """Queue a mail with a link that confirms the reader's new address. Raises ValidationError.

    Only the new address's owner learns whether it is taken.
    """
    if address == reader.email:
        raise ValidationError("That is your address already.")
    require_allowed(address)
    with transaction.atomic():
        # An earlier request may have had a typing error, and gone to a stranger.
        cancel_new_address(reader)
        if not (may_use(MOVES, str(reader.pk)) and queue_link(reader, Delivery.Kind.NEW_ADDRESS, LINK_LIFE, address)):
            raise ValidationError("Too many changes have been asked for. Please try again tomorrow.")


def awaited_address(reader: Subscriber) -> str:
    """The new address that is still to be confirmed; empty if there is none."""
    live = reader.deliveries.filter(kind=Delivery.Kind.NEW_ADDRESS, link__used_at=None, expires_at__gt=timezone.now())
    return live.values_list("address", flat=True).last() or ""


def cancel_new_address(reader: Subscriber) -> None:
    withdraw(reader.deliveries.filter(kind=Delivery.Kind.NEW_ADDRESS))


def write_old_address(delivery: Delivery) -> Letter:
    return write_link_letter(
        subject=f"Your {settings.SITE_NAME} address has changed",
        heading="Your address has changed",
        text=f"Your digests and sign-in links now go to {delivery.subscriber.email}, and no longer to this address.",
        button=f"Open {settings.SITE_NAME}",
        link=site_link("home"),
        small_print="The change was asked for from a browser that was signed in to your account.",
        otherwise="If that was not you, tell the people who run this site.",
    )


def write_new_address(delivery: Delivery) -> Letter:
    return write_link_letter(
        subject=f"Confirm your new address for {settings.SITE_NAME}",
        heading="Confirm your new address",
        text="Someone, we hope you, asked for their digest of research papers to come to this address.",
        button="Use this address",
        link=site_link("new-address", make_token(Purpose.NEW_ADDRESS, delivery.link.pk)),
        small_print="The link works once, within a day.",
    )


@transaction.atomic
def take_new_address(link: OneTimeLink) -> bool:
    """Spend the link, and give its reader the new address. Returns False if the link was spent already.

    Raises ValidationError if the address has an account of its own, or may no longer join.
    """
    reader = link.delivery.subscriber
    address = link.delivery.address
    if not (is_admitted(reader) and spend(link)):
        return False
    require_still_allowed(address)
    if other := Subscriber.objects.select_for_update().filter(email=address).first():
        # Anyone can leave a pending row by typing an address into the form.
        if (
            other.state != Subscriber.State.PENDING
            or other.claimed_at
            or Vote.objects.filter(subscriber=other).exists()
        ):
            raise ValidationError(f"{address} has its own account. Sign in with it and delete it, then try again.")
        reader.invited_at = reader.invited_at or other.invited_at
        delete_subscribers(Subscriber.objects.filter(pk=other.pk))
    old_address = reader.email
    reader.email = address
    reader.save(update_fields=["email", "invited_at"])
    welcome_back(address)
    # Whoever reads the old mailbox now must not get in. An identity does not depend on the address.
    sign_out_everywhere(reader, keeps_identities=True)
    withdraw(reader.deliveries.filter(kind=Delivery.Kind.INVITATION))
    forget_invitations_to([old_address])
    if reader.state == Subscriber.State.BOUNCED:
        # It was the old address that had stopped their digests.
        states.resume(reader.pk)
    else:
        expires_at = timezone.now() + LINK_LIFE
        reader.deliveries.create(kind=Delivery.Kind.OLD_ADDRESS, address=old_address, expires_at=expires_at)
    return True
