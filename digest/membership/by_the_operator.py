"""What the operator can do for people who are on the list already."""

from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.admission import removed_among as removed_among
from accounts.erasure import Cause, remember_erased
from accounts.models import Removal, Subscriber
from accounts.states import LEFT, SUBSCRIBED, activate, mark_as_left, next_due
from digest.feedback.interest_vectors import forget_unused_phrases
from digest.membership.models import Confirmation
from digest.membership.personal_data import delete_account
from digest.membership.signup import INVITATION_LIFE
from digest.outbox.models import NEVER_SENT, Delivery
from digest.plumbing.bulk_inserts import insert_like

BETWEEN_INVITATIONS = timedelta(days=7)
BATCH = 900


def pending_among(people: QuerySet[Subscriber]) -> QuerySet[Subscriber]:
    return people.filter(state=Subscriber.State.PENDING)


def invitable_among(people: QuerySet[Subscriber]) -> QuerySet[Subscriber]:
    lately = Delivery.objects.filter(kind=Delivery.Kind.INVITATION, created_at__gt=timezone.now() - BETWEEN_INVITATIONS)
    return pending_among(people).filter(~Exists(lately.filter(subscriber=OuterRef("pk")).exclude(state__in=NEVER_SENT)))


@transaction.atomic
def invite_all(people: QuerySet[Subscriber]) -> None:
    ids = list(people.order_by("pk").values_list("pk", flat=True))
    invitation = Delivery(kind=Delivery.Kind.INVITATION, expires_at=timezone.now() + INVITATION_LIFE)
    insert_like(invitation, ["subscriber_id", "uid"], [(pk, uuid4().hex) for pk in ids])
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        Subscriber.objects.filter(pk__in=batch).update(invited_at=timezone.now())
        new = Delivery.objects.filter(subscriber__in=batch, kind=Delivery.Kind.INVITATION, confirmation=None)
        insert_like(Confirmation(), ["delivery_id"], list(new.values_list("pk")))


@transaction.atomic
def confirm_all(people: QuerySet[Subscriber]) -> None:
    """Subscribe the people without a confirmation mail. The operator vouches for their consent, as in an import."""
    for person in people.select_for_update():
        activate(person, Subscriber.Consent.IMPORT, timezone.now())
        person.save()


def subscribed_among(people: QuerySet[Subscriber]) -> QuerySet[Subscriber]:
    """Those who have bounced are among them, since a bounce may be undone.

    On a private site, so are those who left by themselves, since they still have access to lose.
    """
    if settings.PRIVATE_SITE:
        return people.exclude(pk__in=removed_among(people).values("pk"))
    return people.exclude(state=Subscriber.State.UNSUBSCRIBED)


@transaction.atomic
def unsubscribe_all(people: QuerySet[Subscriber]) -> None:
    now = timezone.now()
    for person in people.select_for_update():
        earlier = {"state": person.state, "resumes_at": person.resumes_at, "left_at": now}
        if person.state == Subscriber.State.UNSUBSCRIBED:
            earlier["left_at"] = person.left_at = person.left_at or now
            person.save(update_fields=["left_at"])
        Removal.objects.update_or_create(subscriber=person, defaults=earlier)
        mark_as_left([person.pk], Subscriber.State.UNSUBSCRIBED, now)


@transaction.atomic
def restore_all(people: QuerySet[Subscriber]) -> None:
    for person in people.select_related("removal").select_for_update():
        person.state = person.removal.state
        person.resumes_at = person.removal.resumes_at
        person.left_at = person.left_at if person.state in LEFT else None
        if person.state in SUBSCRIBED:
            person.next_due_at = next_due(person)
        person.save()
        person.removal.delete()


def delete_all(people: QuerySet[Subscriber]) -> None:
    """Delete the people. An import can add them again, but for those who had unsubscribed by their own wish."""
    removed = set(
        removed_among(people).exclude(removal__state=Subscriber.State.UNSUBSCRIBED).values_list("pk", flat=True)
    )
    for person in people:
        if person.state == Subscriber.State.UNSUBSCRIBED and person.pk not in removed:
            remember_erased(person.email, Cause.UNSUBSCRIBED)
        delete_account(person, may_be_imported_again=True)
    forget_unused_phrases()
