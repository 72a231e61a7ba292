"""Mailed links that work once."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.models import Subscriber
from accounts.tokens import Purpose, read_token
from digest.membership.models import OneTimeLink
from digest.outbox.models import Delivery

MAX_PER_ADDRESS_A_DAY = 10
MAX_AN_HOUR = 1_000


@transaction.atomic
def queue_link(reader: Subscriber, kind: Delivery.Kind, life: timedelta, address: str = "") -> bool:
    """False if the reader, that other address or the whole site has had too many."""
    now = timezone.now()
    Subscriber.objects.select_for_update().filter(pk=reader.pk).first()
    today = OneTimeLink.objects.filter(created_at__gt=now - timedelta(days=1), delivery__kind=kind)
    own = Q(delivery__subscriber=reader) | (Q(delivery__address=address) if address else Q())
    if today.filter(own).count() >= MAX_PER_ADDRESS_A_DAY:
        return False
    if today.filter(created_at__gt=now - timedelta(hours=1)).count() >= MAX_AN_HOUR:
        return False
    delivery = Delivery.objects.create(subscriber=reader, kind=kind, address=address, expires_at=now + life)
    OneTimeLink.objects.create(delivery=delivery)
    return True


def find_link(purpose: Purpose, token: str) -> OneTimeLink | None:
    row_id = read_token(purpose, token)
    return OneTimeLink.objects.select_related("delivery__subscriber").filter(pk=row_id).first() if row_id else None


def spend(link: OneTimeLink) -> bool:
    """True for the one caller who was first."""
    return link.is_live and bool(OneTimeLink.objects.filter(pk=link.pk, used_at=None).update(used_at=timezone.now()))
