"""The confirmation mail, and what its link does."""

from copy import copy

from django.db import transaction
from django.utils import timezone

from accounts.erasure import welcome_back
from accounts.models import Subscriber, Topic
from accounts.states import activate, reschedule
from accounts.tokens import Purpose, make_token, read_token
from accounts.validation import MAX_INTERESTS, with_interests
from digest.membership.mailed_links import write_link_letter
from digest.membership.models import Confirmation
from digest.membership.signup import Choices
from digest.outbox.letters import Letter
from digest.outbox.models import Delivery
from digest.rendering.links import site_link
from digest.rendering.wording import long_date


def write_confirmation(delivery: Delivery) -> Letter:
    is_invitation = delivery.kind == Delivery.Kind.INVITATION
    opening = "The people who run this site invite you to" if is_invitation else "Someone, we hope you, signed up for"
    return write_link_letter(
        subject="You are invited to Inbox Papers" if is_invitation else "Confirm your Inbox Papers subscription",
        heading="You are invited" if is_invitation else "Confirm your subscription",
        text=f"{opening} a digest of new research papers, picked for your interests. Confirm, and the first follows.",
        button="Review and confirm",
        link=site_link("confirm", make_token(Purpose.CONFIRM, delivery.confirmation.pk)),
        small_print=f"The link works until {long_date(delivery.expires_at.date())}.",
    )


def find_confirmation(token: str) -> Confirmation | None:
    row_id = read_token(Purpose.CONFIRM, token)
    return Confirmation.objects.select_related("delivery__subscriber").filter(pk=row_id).first() if row_id else None


def has_lapsed(confirmation: Confirmation) -> bool:
    """An old link must not bring back someone who has left since."""
    left_at = confirmation.delivery.subscriber.left_at
    if left_at and left_at >= confirmation.created_at:
        return True
    return confirmation.used_at is None and confirmation.delivery.expires_at <= timezone.now()


def as_confirmed(confirmation: Confirmation) -> tuple[Subscriber, list[Topic]]:
    """The subscriber and their topics as they will be once this is confirmed. Saves nothing."""
    subscriber = copy(confirmation.delivery.subscriber)
    if confirmation.used_at or not confirmation.choices:
        return subscriber, list(subscriber.topics.all())
    choices = Choices(**confirmation.choices)
    if confirmation.only_adds and (subscriber.confirmed_at or subscriber.interests):
        subscriber.interests = with_interests(subscriber.interests, choices.interests)[:MAX_INTERESTS]
        return subscriber, list(subscriber.topics.all())
    for name in Choices.preferences():
        setattr(subscriber, name, getattr(choices, name))
    return subscriber, list(Topic.objects.filter(pk__in=choices.topic_ids))


@transaction.atomic
def confirm(confirmation: Confirmation) -> bool:
    """True the first time; repeating it changes nothing."""
    now = timezone.now()
    delivery = confirmation.delivery
    delivery.subscriber = Subscriber.objects.select_for_update().get(pk=delivery.subscriber_id)
    confirmation.refresh_from_db(fields=["used_at"])
    if confirmation.used_at or has_lapsed(confirmation):
        return False
    subscriber, topics = as_confirmed(confirmation)
    if subscriber.state != Subscriber.State.ACTIVE:
        subscriber.welcome_due_at = now
        activate(subscriber, Subscriber.Consent.MAIL, now)
    elif subscriber.schedule != delivery.subscriber.schedule:
        reschedule(subscriber)
    subscriber.save()
    subscriber.topics.set(topics)
    delivery.subscriber = subscriber
    confirmation.used_at = now
    confirmation.save(update_fields=["used_at"])
    welcome_back(subscriber.email)
    return True
