"""The recipients whom the mail server has refused since it last took a message.

Each refusal stands for its own recipient. But a relay that is set up wrongly calls everyone unknown, so a run of them
with no sign that the server works is kept in doubt, and can be taken back.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import SUBSCRIBED, mark_bounced, undo_bounce
from digest.outbox import smtp_replies
from digest.outbox.models import Delivery, Refusal

DOUBTFUL_RUN = 5
# Sending pauses after so many if nobody is left to try, and after the longest in any case.
LONG_RUN = 8
LONGEST_RUN = 50
LATELY = timedelta(hours=1)

State = Delivery.State


def present_run() -> QuerySet[Refusal]:
    return Refusal.objects.filter(is_of_recipient=True)


def add_to_run(delivery: Delivery, reader_was: str) -> None:
    # A retry to a server that works is the answer to an earlier doubt.
    if delivery.attempts == 1 or not _was_mail_taken_before(delivery):
        Refusal.objects.create(delivery=delivery, reader_was=reader_was, is_of_recipient=True)


def is_everyone_refused() -> bool:
    count = present_run().count()
    untried = Delivery.objects.filter(state=State.QUEUED, not_before__lte=timezone.now())
    return count >= LONGEST_RUN or (count >= LONG_RUN and not untried.exists() and not _has_server_just_worked())


def bounces_in_doubt() -> list[Delivery]:
    """The bounced deliveries that may be the server's fault, oldest first.

    It takes a run of them to raise the doubt. On a site of a few readers, it is enough that no reader is left.
    """
    bounces = present_run().filter(delivery__subscriber__state=Subscriber.State.BOUNCED).exclude(reader_was="")
    deliveries = list(Delivery.objects.filter(pk__in=bounces.values("delivery")).select_related("subscriber"))
    are_all = any(one.subscriber.confirmed_at for one in deliveries) and not _has_readers()
    is_doubtful = (len(deliveries) >= DOUBTFUL_RUN or are_all) and not _has_server_just_worked()
    return deliveries if is_doubtful else []


def held_bounces() -> list[Delivery]:
    """The deliveries whose bounces were taken back, and that wait to be tried again."""
    refused = Delivery.objects.filter(state=State.DEFERRED, reply__startswith="5").select_related("subscriber")
    return [delivery for delivery in refused.order_by("pk") if smtp_replies.is_bad_address(delivery.reply)]


@transaction.atomic
def take_back(refusals: QuerySet[Refusal]) -> None:
    """Undo the refusals: their messages wait again, and their readers are as they were."""
    for refusal in refusals.select_related("delivery"):
        if refusal.delivery:
            Delivery.objects.filter(pk=refusal.delivery.pk, state=State.FAILED).update(state=State.DEFERRED)
        if refusal.delivery and refusal.reader_was:
            undo_bounce(refusal.delivery.subscriber_id, refusal.reader_was)
    refusals.delete()


@transaction.atomic
def let_stand() -> None:
    """Accept the refusals as bounces, once the operator agrees that the addresses are as dead as the server says."""
    for delivery in held_bounces():
        if Delivery.objects.filter(pk=delivery.pk, state=State.DEFERRED).update(state=State.FAILED):
            mark_bounced(delivery.subscriber_id, delivery.recipient)
    present_run().delete()


def _has_readers() -> bool:
    return Subscriber.objects.filter(state__in=SUBSCRIBED).exists()


def _has_server_just_worked() -> bool:
    first = present_run().select_related("delivery").order_by("pk").first()
    return bool(first and first.delivery and _was_mail_taken_before(first.delivery))


def _was_mail_taken_before(delivery: Delivery) -> bool:
    moment = Delivery.objects.filter(pk=delivery.pk).values_list("attempted_at", flat=True).first() or timezone.now()
    return Delivery.objects.filter(attempted_at__range=(moment - LATELY, moment), sent_at__isnull=False).exists()
