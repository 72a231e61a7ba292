"""How a subscriber starts and stops getting mail."""

from datetime import datetime

from django.utils import timezone

from accounts.models import Subscriber

LEFT = (Subscriber.State.UNSUBSCRIBED, Subscriber.State.BOUNCED)


def activate(subscriber: Subscriber, consent: Subscriber.Consent, now: datetime) -> None:
    """Record the consent and set the first due time. The caller saves."""
    subscriber.state = Subscriber.State.ACTIVE
    subscriber.consent = consent
    subscriber.confirmed_at = now
    subscriber.left_at = None
    subscriber.next_due_at = subscriber.schedule.next_due(now, subscriber.last_served_at)


def unsubscribe(subscriber_id: int) -> None:
    Subscriber.objects.filter(pk=subscriber_id).exclude(state=Subscriber.State.UNSUBSCRIBED).update(
        state=Subscriber.State.UNSUBSCRIBED, left_at=timezone.now(), welcome_due_at=None
    )


def mark_bounced(subscriber_id: int) -> None:
    Subscriber.objects.filter(pk=subscriber_id).exclude(state__in=LEFT).update(
        state=Subscriber.State.BOUNCED, left_at=timezone.now(), welcome_due_at=None
    )


def save_preferences(subscriber: Subscriber, changed: list[str]) -> None:
    """Save only those fields, since a stage may be writing others, and follow a new schedule from now on."""
    if subscriber.next_due_at and {"frequency", "weekday", "hour", "timezone"} & set(changed):
        subscriber.next_due_at = subscriber.schedule.next_due(timezone.now(), subscriber.last_served_at)
        changed = [*changed, "next_due_at"]
    subscriber.save(update_fields=changed)
