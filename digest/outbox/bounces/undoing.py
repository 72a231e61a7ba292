"""A bounce is a guess that an address is dead. The operator may undo it, or accept it."""

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import undo_bounce
from digest.outbox import ledger
from digest.outbox.models import Delivery, Refusal, Report

BATCH = 500

State = Delivery.State


def unsettled_reports() -> QuerySet[Report]:
    """The last seven days' reports of a dead address that the operator has neither undone nor accepted."""
    lately = Report.objects.filter(received_at__gt=timezone.now() - ledger.FAILURES_COUNT_FOR)
    return lately.filter(kind=Report.Kind.BAD_ADDRESS, delivery__is_dismissed=False)


def accept_reports(reports: QuerySet[Report]) -> int:
    return Delivery.objects.filter(reports__in=reports.exclude(kind=Report.Kind.UNDONE)).update(is_dismissed=True)


def bounced_among(people: QuerySet[Subscriber]) -> QuerySet[Subscriber]:
    """Those whom this site marked as bounced. Of anyone imported as such, it does not know what they were before."""
    return people.filter(state=Subscriber.State.BOUNCED, removal__left_at=F("left_at"))


@transaction.atomic
def undo_reports(reports: QuerySet[Report]) -> int:
    """Take the addresses that these reports call dead to be good. Returns how many addresses they are."""
    bounces = reports.filter(kind=Report.Kind.BAD_ADDRESS).select_related("delivery__subscriber")
    return _revive({report.delivery.recipient for report in bounces})


@transaction.atomic
def bring_back(people: QuerySet[Subscriber]) -> None:
    _revive(set(people.values_list("email", flat=True)))


def _revive(addresses: set[str]) -> int:
    """Undo every bounce of these addresses, whoever's mail it was: a lab's invitation is filed under its sender."""
    ordered = sorted(addresses)
    for start in range(0, len(ordered), BATCH):
        batch = ordered[start : start + BATCH]
        readers = Subscriber.objects.filter(email__in=batch)
        returning = bounced_among(readers)
        # Links that they asked for meanwhile were refused for the same cause.
        since = Delivery.objects.filter(subscriber__in=returning, attempted_at__gte=F("subscriber__left_at"))
        since.filter(state=State.FAILED).update(is_dismissed=True)
        for reader_id in list(returning.values_list("pk", flat=True)):
            undo_bounce(reader_id)
        to_them = Q(delivery__address__in=batch) | Q(delivery__address="", delivery__subscriber__in=readers)
        bounces = Report.objects.filter(to_them, kind=Report.Kind.BAD_ADDRESS)
        _clear(Delivery.objects.filter(pk__in=bounces.values("delivery"), state=State.FAILED))
        Report.objects.filter(kind=Report.Kind.UNDONE, delivery__in=bounces.values("delivery")).delete()
        bounces.update(kind=Report.Kind.UNDONE)
    return len(addresses)


def _clear(failed: QuerySet[Delivery]) -> None:
    """Queue again what was refused and is still of use, and take the rest off the dashboard.

    What the server once took is not sent again, since it may have arrived. Its papers go into the next digest.
    """
    Refusal.objects.filter(delivery__in=failed).delete()
    failed.update(is_dismissed=True)
    ledger.resend(failed.filter(sent_at=None, expires_at__gt=timezone.now()))
