"""Act on a bounce or a complaint, once, and only if it names a message that we handed over.

Anyone can write one, but only whoever holds the message knows its id, and they could as well press Unsubscribe.
"""

from collections.abc import Iterable
from enum import StrEnum
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import mark_bounced, unsubscribe
from digest.outbox import ledger, smtp_replies
from digest.outbox.bounces.parsing import read_notice
from digest.outbox.models import Delivery, Report

State = Delivery.State


class Finding(StrEnum):
    BAD_ADDRESS = "a bounce: the address is bad"
    NOT_DELIVERED = "a bounce that does not blame the address"
    COMPLAINT = "a complaint"
    REPEAT = "read before"
    NOT_A_REPORT = "neither a bounce nor a complaint"
    NOT_OURS = "about no message that this site sent"
    OTHER_ADDRESS = "about another address than the subscriber's"
    UNREADABLE = "not read, because of an error that is in the log"


def read_report(raw: bytes) -> Finding:
    notice = read_notice(raw)
    if not (notice.is_complaint or notice.failures):
        return Finding.NOT_A_REPORT
    if (delivery := find_sent(notice.uids)) is None:
        return Finding.NOT_OURS
    if notice.is_complaint:
        return record(delivery, Report.Kind.COMPLAINT, "The reader reported it as unwanted.")
    return record_bounce(delivery, cause) if (cause := notice.cause_for(delivery.recipient)) else Finding.OTHER_ADDRESS


def find_sent(uids: Iterable[str], provider_id: str = "") -> Delivery | None:
    named = Q(uid__in=[UUID(uid) for uid in uids]) | (Q(provider_id=provider_id) if provider_id else Q())
    # One that has bounced is `failed`, and keeps the time at which it was sent.
    handed_over = Q(state__in=(State.SENDING, State.UNKNOWN)) | Q(sent_at__isnull=False)
    return next(iter(Delivery.objects.filter(named, handed_over).select_related("subscriber")), None)


def record_bounce(delivery: Delivery, cause: str, is_called_bad: bool = False) -> Finding:
    is_bad = is_called_bad or smtp_replies.is_bad_address(cause)
    return record(delivery, Report.Kind.BAD_ADDRESS if is_bad else Report.Kind.NOT_DELIVERED, cause)


@transaction.atomic
def record(delivery: Delivery, kind: Report.Kind, detail: str) -> Finding:
    detail = smtp_replies.tidy(detail)
    reader = delivery.subscriber
    row = Delivery.objects.filter(pk=delivery.pk)
    was_undone = kind == Report.Kind.BAD_ADDRESS and _is_undone(delivery)
    if was_undone or not Report.objects.get_or_create(delivery=delivery, kind=kind, defaults={"detail": detail})[1]:
        return Finding.REPEAT
    if kind == Report.Kind.COMPLAINT:
        ledger.count_as_sent(row, "A complaint shows that it arrived.")
        if delivery.recipient == reader.email:
            unsubscribe(reader.pk)
    else:
        ledger.mark_returned(row, detail)
        if kind == Report.Kind.BAD_ADDRESS and not _has_confirmed_since(reader, delivery):
            mark_bounced(reader.pk, delivery.recipient)
    return Finding[kind.name]


def _is_undone(delivery: Delivery) -> bool:
    """Whether the operator has undone a bounce that came back from this message's last attempt."""
    undone = delivery.reports.filter(kind=Report.Kind.UNDONE, received_at__gte=delivery.sent_at or timezone.now())
    return undone.exists()


def _has_confirmed_since(reader: Subscriber, delivery: Delivery) -> bool:
    """Whether the reader has confirmed since this delivery, which shows that a later mail has reached them."""
    return bool(reader.confirmed_at and reader.confirmed_at > (delivery.attempted_at or delivery.created_at))
