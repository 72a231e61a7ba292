"""The links in mail that work only once."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import Subscriber
from accounts.tokens import Purpose, read_token
from digest.membership.models import OneTimeLink
from digest.outbox.mail_limits import SiteBusyError, may_mail
from digest.outbox.models import Delivery


@transaction.atomic
def queue_link(
    reader: Subscriber, kind: Delivery.Kind, life: timedelta, address: str = "", destination: str = ""
) -> bool:
    """Queue a mail with a link that works once. Returns False if that mailbox or the whole site has had too many."""
    try:
        if not may_mail(address or reader.email, kind, is_confirmed=bool(reader.confirmed_at and not address)):
            return False
    except SiteBusyError:
        return False
    delivery = Delivery.objects.create(subscriber=reader, kind=kind, address=address, expires_at=timezone.now() + life)
    OneTimeLink.objects.create(delivery=delivery, destination=destination)
    return True


def find_link(purpose: Purpose, token: str) -> OneTimeLink | None:
    row_id = read_token(purpose, token)
    return OneTimeLink.objects.select_related("delivery__subscriber").filter(pk=row_id).first() if row_id else None


def spend(link: OneTimeLink) -> bool:
    """Mark the link as used. Returns True for the one caller who was first."""
    return link.is_live and bool(OneTimeLink.objects.filter(pk=link.pk, used_at=None).update(used_at=timezone.now()))
