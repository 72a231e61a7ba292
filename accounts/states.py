"""How a subscriber starts and stops getting mail."""

from datetime import date, datetime, time, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.erasure import welcome_back
from accounts.models import Removal, Subscriber

SUBSCRIBED = (Subscriber.State.ACTIVE, Subscriber.State.PAUSED)
LEFT = (Subscriber.State.UNSUBSCRIBED, Subscriber.State.BOUNCED)


def activate(subscriber: Subscriber, consent: Subscriber.Consent, now: datetime) -> None:
    """Record the consent and set the first due time. The caller saves."""
    subscriber.state = Subscriber.State.ACTIVE
    subscriber.consent = consent
    subscriber.confirmed_at = now
    subscriber.left_at = subscriber.resumes_at = None
    subscriber.next_due_at = subscriber.schedule.next_due(now, subscriber.last_served_at)


def unsubscribe(subscriber_id: int) -> None:
    # It is now their own wish, which the operator cannot undo.
    removal = Removal.objects.filter(pk=subscriber_id)
    by_staff = removal.filter(subscriber__state=Subscriber.State.UNSUBSCRIBED, left_at=F("subscriber__left_at"))
    # On a private site that record also keeps them out, so an old link to unsubscribe must not end it.
    if not (settings.PRIVATE_SITE and by_staff.update(state=Subscriber.State.UNSUBSCRIBED, resumes_at=None)):
        removal.delete()
    mark_as_left([subscriber_id], Subscriber.State.UNSUBSCRIBED, timezone.now())


def mark_as_left(ids: list[int], state: str, now: datetime) -> None:
    # Someone who has bounced can still be unsubscribed, since a bounce may be undone.
    leaving = Subscriber.objects.filter(pk__in=ids).exclude(state__in=(state, Subscriber.State.UNSUBSCRIBED))
    leaving.update(state=state, left_at=now, welcome_due_at=None, resumes_at=None)


@transaction.atomic
def pause(subscriber: Subscriber, until: date) -> None:
    """Pause the reader's digests until that day of their own calendar, on which they start again."""
    _lock_and_reread(subscriber)
    subscriber.resumes_at = datetime.combine(until, time(), subscriber.schedule.zone)
    Subscriber.objects.filter(pk=subscriber.pk, state__in=SUBSCRIBED).update(
        state=Subscriber.State.PAUSED,
        resumes_at=subscriber.resumes_at,
        next_due_at=next_due(subscriber),
        welcome_due_at=None,
    )


def end_due_pauses() -> None:
    over = Subscriber.objects.filter(state=Subscriber.State.PAUSED, resumes_at__lte=timezone.now())
    # Asked every second, so it takes no write lock for nothing.
    if over.exists():
        over.update(state=Subscriber.State.ACTIVE, resumes_at=None)


@transaction.atomic
def resume(subscriber_id: int) -> None:
    """End a pause, or subscribe again, for a reader who is signed in and so has shown that the address is theirs."""
    subscriber = Subscriber.objects.select_for_update().get(pk=subscriber_id)
    if subscriber.state == Subscriber.State.PAUSED:
        subscriber.state = Subscriber.State.ACTIVE
        subscriber.resumes_at = None
        subscriber.next_due_at = next_due(subscriber)
        subscriber.save()
    else:
        subscribe(subscriber)


def subscribe(subscriber: Subscriber) -> None:
    """Subscribe an address whose owner has asked for it. The caller holds the row's lock.

    A pause goes on, and only a newcomer gets a welcome.
    """
    if subscriber.state in SUBSCRIBED:
        return
    now = timezone.now()
    subscriber.welcome_due_at = None if subscriber.last_sequence else now
    activate(subscriber, Subscriber.Consent.MAIL, now)
    subscriber.save()
    welcome_back(subscriber.email)


@transaction.atomic
def end_pauses(people: QuerySet[Subscriber]) -> None:
    for subscriber in people.filter(state=Subscriber.State.PAUSED).select_for_update():
        resume(subscriber.pk)


@transaction.atomic
def mark_bounced(subscriber_id: int, address: str) -> bool:
    """Mark the subscriber as bounced. Returns False if they had left already, or have another address by now."""
    present = Subscriber.objects.filter(pk=subscriber_id, email=address).exclude(state__in=LEFT)
    if earlier := present.select_for_update().values("state", "resumes_at").first():
        now = timezone.now()
        Removal.objects.update_or_create(subscriber_id=subscriber_id, defaults={**earlier, "left_at": now})
        present.update(state=Subscriber.State.BOUNCED, left_at=now)
    return bool(earlier)


def undo_bounce(subscriber_id: int, earlier_state: str = "") -> None:
    """Put a bounced subscriber back in the state that they had, or in the one given."""
    removal = Removal.objects.filter(pk=subscriber_id)
    bounced = Subscriber.objects.filter(pk=subscriber_id, state=Subscriber.State.BOUNCED)
    state = earlier_state or removal.values_list("state", flat=True).first()
    if state and bounced.update(state=state, left_at=None):
        removal.delete()


@transaction.atomic
def save_preferences(subscriber: Subscriber, changed: list[str]) -> None:
    """Save only those fields, since a stage may be writing others, and follow a new schedule from now on."""
    if {"frequency", "weekday", "hour", "timezone"} & set(changed):
        _lock_and_reread(subscriber)
        _keep_day_of_return(subscriber)
        reschedule(subscriber)
        changed = [*changed, "next_due_at", "resumes_at"]
    subscriber.save(update_fields=changed)


def _keep_day_of_return(subscriber: Subscriber) -> None:
    """Keep the end of a pause on the same day of the calendar, whichever zone the reader has moved to."""
    stored = Subscriber.objects.get(pk=subscriber.pk)
    if stored.resumes_at:
        day = stored.resumes_at.astimezone(stored.schedule.zone).date()
        stored.resumes_at = datetime.combine(day, time(), subscriber.schedule.zone)
    subscriber.resumes_at = stored.resumes_at


def reschedule(subscriber: Subscriber) -> None:
    """Set the next due time after a change of schedule or zone. The caller holds the row's lock, and saves."""
    if subscriber.next_due_at and subscriber.state == Subscriber.State.ACTIVE:
        promised = subscriber.next_due_at
        served_at = subscriber.last_served_at
        subscriber.next_due_at = subscriber.schedule.taking_over(promised, timezone.now(), served_at)
    elif subscriber.next_due_at:
        subscriber.next_due_at = next_due(subscriber)


def _lock_and_reread(subscriber: Subscriber) -> None:
    """Lock the row and reload when it is due and was last served, since an edition may have been composed meanwhile."""
    subscriber.refresh_from_db(
        fields=["next_due_at", "last_served_at"], from_queryset=Subscriber.objects.select_for_update()
    )


def next_due(subscriber: Subscriber) -> datetime:
    after = timezone.now()
    if subscriber.resumes_at:
        # A moment earlier, so that a digest due at midnight falls on the first day back.
        after = max(after, subscriber.resumes_at - timedelta(seconds=1))
    return subscriber.schedule.next_due(after, subscriber.last_served_at)
