"""The recipients whom the mail server has refused since it last took a message.

Each refusal stands for its own recipient. But a relay that is set up wrongly calls everyone unknown, so a run of them
is taken back, and held until the server takes a message or the operator decides.
"""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.states import mark_bounced
from digest.outbox import smtp_replies
from digest.outbox.bounces import undoing
from digest.outbox.models import Delivery, Refusal, Report

# Sending pauses after so many if nobody is left to try, and after the longest in any case.
LONG_RUN = 5
LONGEST_RUN = 50

State = Delivery.State


def present_run() -> QuerySet[Refusal]:
    return Refusal.objects.filter(is_of_recipient=True)


def add_to_run(delivery: Delivery) -> None:
    """Count the refusal, unless the server has taken other mail since it last refused this. That settles the doubt."""
    earlier = delivery.attempted_at
    if not (earlier and Delivery.objects.filter(attempted_at__gt=earlier, state=State.SENT).exists()):
        Refusal.objects.create(delivery=delivery, is_of_recipient=True)


def is_everyone_refused() -> bool:
    count = present_run().count()
    untried = Delivery.objects.filter(state=State.QUEUED, not_before__lte=timezone.now())
    return count >= LONGEST_RUN or (count >= LONG_RUN and not untried.exists())


def bounce(delivery: Delivery, reply: str) -> None:
    """Mark the delivery's reader as bounced, and keep the server's reply as the evidence."""
    if mark_bounced(delivery.subscriber_id, delivery.recipient):
        Report.objects.update_or_create(delivery=delivery, kind=Report.Kind.BAD_ADDRESS, defaults={"detail": reply})


def held_bounces() -> list[Delivery]:
    """The deliveries whose bounces were taken back, and that wait to be tried again."""
    refused = Delivery.objects.filter(state=State.DEFERRED, reply__startswith="5").select_related("subscriber")
    return list(filter(is_held, refused.order_by("pk")))


def is_held(delivery: Delivery) -> bool:
    reply = delivery.reply
    return delivery.state == State.DEFERRED and reply.startswith("5") and smtp_replies.is_bad_address(reply)


@transaction.atomic
def take_back(refusals: QuerySet[Refusal]) -> None:
    """Undo the refusals: their messages wait again, and their readers are as they were."""
    Delivery.objects.filter(pk__in=refusals.values("delivery"), state=State.FAILED).update(state=State.DEFERRED)
    undoing.undo_reports(Report.objects.filter(delivery__in=refusals.values("delivery")))
    refusals.delete()


@transaction.atomic
def let_stand(held: list[Delivery]) -> None:
    """Accept the refusals as bounces, once the operator agrees that the addresses are as dead as the server says."""
    for delivery in held:
        if Delivery.objects.filter(pk=delivery.pk, state=State.DEFERRED).update(state=State.FAILED):
            delivery.reports.filter(kind=Report.Kind.UNDONE).delete()
            bounce(delivery, delivery.reply)
