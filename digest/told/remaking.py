"""Mail may wait for days. If its reader changes their list meanwhile, it is made again from the new one."""

from django.utils import timezone

from accounts.models import Subscriber
from digest.outbox.models import WAITING, Delivery

REMADE = "Its reader changed what they follow, so it is made again."


def remake_waiting_mail(reader_id: int) -> None:
    """Cancel the reader's waiting digest and same-day mail, whose days and papers then go to the next ones at once."""
    active = Subscriber.objects.filter(pk=reader_id, state=Subscriber.State.ACTIVE)
    kinds = Delivery.Kind.DIGEST, Delivery.Kind.ALERT
    waiting = Delivery.objects.filter(subscriber__in=active, kind__in=kinds, state__in=WAITING)
    for pk, kind, is_welcome in list(waiting.values_list("pk", "kind", "edition__is_welcome")):
        # A sender may have claimed it since.
        is_cancelled = waiting.filter(pk=pk).update(state=Delivery.State.CANCELLED, reply=REMADE)
        if is_cancelled and kind == Delivery.Kind.DIGEST:
            active.update(**{"welcome_due_at" if is_welcome else "next_due_at": timezone.now()})
