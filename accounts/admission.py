"""Who may join the site, and who may go on using a private one. Every way in asks here."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet

from accounts.models import Subscriber
from accounts.states import SUBSCRIBED

NOT_ADMITTED = "This site is private, and that address has no place on it. The people who run it can give it one."


def may_join(address: str) -> bool:
    """Whether a cleaned address may have an account. The answer is not for strangers."""
    if not settings.PRIVATE_SITE:
        return not settings.SIGNUP_DOMAINS or is_at_our_domains(address)
    listed = Subscriber.objects.filter(email=address).first()
    return is_admitted(listed) if listed else is_at_our_domains(address)


def is_admitted(person: Subscriber) -> bool:
    """Whether someone who has a row may use the site. A row alone is not enough: anyone could leave one by a form."""
    if not settings.PRIVATE_SITE or person.state in SUBSCRIBED:
        return True
    if person.left_at and removed_among(Subscriber.objects.filter(pk=person.pk)).exists():
        return False
    return bool(person.invited_at or person.confirmed_at) or is_at_our_domains(person.email)


def is_shut_out(subscriber_id: int) -> bool:
    return settings.PRIVATE_SITE and not all(map(is_admitted, Subscriber.objects.filter(pk=subscriber_id)))


def require_allowed(address: str) -> str:
    """Return the cleaned address if it may join, or raise ValidationError."""
    if not may_join(address):
        raise ValidationError(NOT_ADMITTED if settings.PRIVATE_SITE else f"Use an address at {our_domains()}.")
    return address


def require_still_allowed(address: str) -> None:
    """For a mailed link: the site may have been closed since it was sent. Raises ValidationError."""
    if settings.PRIVATE_SITE:
        require_allowed(address)


def is_at_our_domains(address: str) -> bool:
    """A domain admits those below it, as departments often are."""
    own = f".{address.rpartition('@')[2]}"
    return any(own.endswith(f".{domain}") for domain in settings.SIGNUP_DOMAINS)


def our_domains() -> str:
    return " or ".join(settings.SIGNUP_DOMAINS)


def removed_among(people: QuerySet[Subscriber]) -> QuerySet[Subscriber]:
    """The people whom the operator unsubscribed. Someone who left by themselves can only come back by themselves."""
    return people.filter(state=Subscriber.State.UNSUBSCRIBED, removal__left_at=F("left_at"))
