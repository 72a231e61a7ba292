"""Asking to subscribe."""

from dataclasses import asdict, dataclass, field, fields
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import DEFAULT_DIAL, Subscriber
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
