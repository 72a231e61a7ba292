"""Asking to subscribe, and who may. The operator's imports are not held to SIGNUP_DOMAINS."""

from dataclasses import asdict, dataclass, field, fields
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts.models import DEFAULT_DIAL, Subscriber
from digest.membership.models import Confirmation
from digest.outbox.mail_limits import may_mail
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
    # A search to follow as a row of exact words.
    exact_words: str = ""

    @classmethod
    def preferences(cls) -> list[str]:
        """The choices that are fields of a subscriber."""
        return [choice.name for choice in fields(cls) if hasattr(Subscriber, choice.name)]


@transaction.atomic
def sign_up(address: str, choices: Choices, only_adds: bool = False) -> bool:
    """Queue a confirmation mail; False if that mailbox has had too many. Raises SiteBusyError if the site has."""
    kind = Delivery.Kind.CONFIRMATION
    if not may_mail(address, kind):
        return False
    subscriber, _ = Subscriber.objects.select_for_update().get_or_create(email=address)
    delivery = Delivery.objects.create(subscriber=subscriber, kind=kind, expires_at=timezone.now() + LINK_LIFE)
    Confirmation.objects.create(delivery=delivery, choices=asdict(choices), only_adds=only_adds)
    return True


def require_allowed(address: str) -> str:
    """Return the cleaned address if SIGNUP_DOMAINS admits it, or raise ValidationError.

    A domain admits those below it, as departments often are.
    """
    own = f".{address.rpartition('@')[2]}"
    if settings.SIGNUP_DOMAINS and not any(own.endswith(f".{domain}") for domain in settings.SIGNUP_DOMAINS):
        raise ValidationError(f"Use an address at {' or '.join(settings.SIGNUP_DOMAINS)}.")
    return address


def describe_domains() -> str:
    return f"This site is for addresses at {' or '.join(settings.SIGNUP_DOMAINS)}." if settings.SIGNUP_DOMAINS else ""
