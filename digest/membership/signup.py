"""Asking to subscribe, by the form or by invitation."""

from dataclasses import asdict, dataclass, field, fields
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from accounts.csv_import import BATCH, ImportPlan, apply_import, plan_import
from accounts.models import DEFAULT_DIAL, Subscriber
from digest.locks import lock
from digest.membership.flooding import may_mail
from digest.membership.models import Confirmation
from digest.outbox.models import Delivery

LINK_LIFE = timedelta(days=7)
INVITATION_LIFE = timedelta(days=30)


@dataclass(frozen=True)
class Choices:
    topic_ids: list[int] = field(default_factory=list)
    interests: list[str] = field(default_factory=list)
    frequency: str = Subscriber.Frequency.WEEKLY
    weekday: int = 0
    hour: int = 8
    timezone: str = "UTC"
    mutes: list[str] = field(default_factory=list)
    trending_dial: int = DEFAULT_DIAL
    # Someone to follow, and the id of one of their papers.
    author: str = ""
    author_of: int | None = None

    @classmethod
    def preferences(cls) -> list[str]:
        """The choices that are fields of a subscriber."""
        return [choice.name for choice in fields(cls) if hasattr(Subscriber, choice.name)]


@transaction.atomic
def sign_up(address: str, choices: Choices, only_adds: bool = False) -> None:
    """Queue a confirmation mail, or raise SiteBusyError. The caller cannot tell whether the address was known."""
    if may_mail(address, Delivery.Kind.CONFIRMATION):
        subscriber, _ = Subscriber.objects.select_for_update().get_or_create(email=address)
        expires_at = timezone.now() + LINK_LIFE
        delivery = Delivery.objects.create(
            subscriber=subscriber, kind=Delivery.Kind.CONFIRMATION, expires_at=expires_at
        )
        Confirmation.objects.create(delivery=delivery, choices=asdict(choices), only_adds=only_adds)


def import_list(path: Path, confirmed: bool, dry_run: bool = False) -> ImportPlan:
    """Import a subscriber list. Unless it is `confirmed`, each new person is invited."""
    with lock("import-subscribers"):
        plan = plan_import(path, confirmed)
        if not dry_run:
            with transaction.atomic():
                apply_import(plan)
                if not confirmed:
                    _invite([person for person in plan.new if person.state == Subscriber.State.PENDING])
    return plan


def _invite(people: list[Subscriber]) -> None:
    expires_at = timezone.now() + INVITATION_LIFE
    deliveries = [Delivery(subscriber=one, kind=Delivery.Kind.INVITATION, expires_at=expires_at) for one in people]
    Delivery.objects.bulk_create(deliveries, batch_size=BATCH)
    Confirmation.objects.bulk_create((Confirmation(delivery=one) for one in deliveries), batch_size=BATCH)
