"""Forget what visitors typed and nobody confirmed."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from accounts.models import Subscriber
from digest.membership.models import Confirmation
from digest.membership.personal_data import delete_subscribers
from digest.membership.signup import INVITATION_LIFE, LINK_LIFE
from digest.outbox.models import Delivery

BATCH = 500


@transaction.atomic
def purge_unconfirmed() -> int:
    """Delete a batch of pending accounts whose links have all expired. Those who refused or bounced stay on record."""
    now = timezone.now()
    mail = Delivery.objects.filter(subscriber=OuterRef("pk"))
    # An import may hold people as pending without inviting them.
    is_old = Q(Exists(mail), created_at__lte=now - LINK_LIFE) | Q(created_at__lte=now - INVITATION_LIFE)
    is_in_use = Exists(mail.filter(Q(expires_at__gt=now) | Q(link__used_at__isnull=False)))
    forgotten = Subscriber.objects.filter(is_old, ~is_in_use, state=Subscriber.State.PENDING, confirmed_at=None)
    # Someone who uses single sign-on has had no link. The operator may have listed an older sign-up only lately.
    forgotten = forgotten.filter(claimed_at=None).exclude(invited_at__gt=now - LINK_LIFE)
    locked = list(forgotten.select_for_update().values_list("pk", flat=True)[:BATCH])
    # Asked again, since a sign-up may have held one of the rows while we waited for it.
    delete_subscribers(forgotten.filter(pk__in=locked))
    lapsed = Confirmation.objects.filter(used_at=None, created_at__lte=now - LINK_LIFE)
    lapsed.exclude(choices={}).update(choices={})
    return len(locked)
