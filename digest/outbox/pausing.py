"""Telling a fault of the mail server from a fault of one message, and pausing for the first.

While such a pause lasts, one message is tried now and then, and the first that is taken ends it.
"""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from digest.outbox import ledger, refused_recipients, remedies
from digest.outbox.bounces import undoing
from digest.outbox.models import WAITING, Delivery, Pause, Refusal, Report
from digest.outbox.transport import Outcome

IN_A_ROW = 5
FIRST_TRIAL = timedelta(seconds=15)
LATER_TRIALS = timedelta(minutes=5)
# Each such trial costs a reader the certainty of their digest.
TRIAL_AFTER_DOUBT = timedelta(hours=1)

State = Delivery.State
log = logging.getLogger(__name__)


def current() -> Pause | None:
    return Pause.objects.first()


def describe(pause: Pause) -> str:
    since = f"Sending has been paused since {pause.since:%Y-%m-%d %H:%M} UTC"
    if pause.next_trial_at is None:
        return f"{since}. {pause.cause} Resume it in the admin, or with: inbox-papers sending resume"
    if pause.is_of_recipients:
        return (
            f"{since} ({pause.cause}). Either those addresses are bad, or the mail server is set up wrongly. "
            "Nobody is marked as bounced yet. If the server is at fault, repair it and resume sending. If the "
            "addresses are dead, say so in the admin, or with: inbox-papers sending accept-bounces"
        )
    remedy = (remedies.fault_in(pause.cause) or remedies.UNEXPLAINED).remedy
    return f"{since} ({pause.cause}). {remedy} Mail stays queued, and sending resumes when the server takes a message."


def pause_until_resumed(cause: str = "The operator paused it.") -> None:
    Pause.objects.update_or_create(pk=1, defaults={"cause": cause, "next_trial_at": None, "is_of_recipients": False})


@transaction.atomic
def resume() -> int:
    """End any pause, and make what was deferred due. Returns how many wait. A fault that lasts pauses it again."""
    Pause.objects.all().delete()
    Refusal.objects.filter(is_of_recipient=False).delete()
    ledger.retry_deferred_now()
    return Delivery.objects.filter(state__in=WAITING).count()


@transaction.atomic
def settle_bounces(are_dead: bool, chosen: QuerySet[Delivery] | None = None) -> int:
    """Accept the unsettled bounces or take them back: all, or those chosen. Returns how many addresses they are.

    A pause for refused recipients ends, unless it holds a bounce that was not chosen.
    """
    chosen = unsettled_bounces() if chosen is None else chosen
    addresses = {delivery.pk: delivery.recipient for delivery in chosen.select_related("subscriber")}
    held = refused_recipients.held_bounces()
    reports = undoing.unsettled_reports().filter(delivery__in=chosen.values("pk"))
    others = unsettled_bounces().exclude(pk__in=chosen.values("pk"))
    # Read now, since settling changes what `chosen` selects.
    refusals = [refusal.pk for refusal in refused_recipients.present_run().exclude(delivery__in=others)]
    run = Refusal.objects.filter(pk__in=refusals)
    if are_dead:
        refused_recipients.let_stand([delivery for delivery in held if delivery.pk in addresses])
        undoing.accept_reports(reports)
        run.delete()
    else:
        undoing.undo_reports(reports)
        refused_recipients.take_back(run)
        ledger.retry_deferred_now()
    if all(delivery.pk in addresses for delivery in held):
        _automatic_pause().filter(is_of_recipients=True).delete()
    return len(set(addresses.values()))


def unsettled_bounces() -> QuerySet[Delivery]:
    """The bounces that a pause holds, and those of the last seven days that the operator has not decided on."""
    is_held = _automatic_pause().filter(is_of_recipients=True).exists()
    held = Delivery.objects.filter(pk__in=[one.pk for one in refused_recipients.held_bounces()] if is_held else [])
    ids = undoing.unsettled_reports().values("delivery").union(held.values("pk"))
    return Delivery.objects.filter(pk__in=ids).select_related("subscriber").order_by("-pk")


def held_among(reports: QuerySet[Report]) -> list[int]:
    """The ids of these reports' deliveries whose bounces are in doubt."""
    held = reports.filter(delivery__in=refused_recipients.held_bounces())
    return list(set(held.values_list("delivery", flat=True)))


@transaction.atomic
def accept_reports(reports: QuerySet[Report]) -> int:
    """Accept the reports as true, also those of bounces in doubt. Returns how many messages they are about."""
    held = held_among(reports)
    count = undoing.accept_reports(reports.exclude(delivery__in=held))
    if held:
        settle_bounces(are_dead=True, chosen=Delivery.objects.filter(pk__in=held))
    return count + len(held)


def bring_trial_forward() -> None:
    if _automatic_pause().update(next_trial_at=timezone.now()):
        ledger.retry_deferred_now()


def take_trial(pause: Pause) -> bool:
    """Claim the next trial message of a pause. Returns True for the one sender that may try now."""
    now = timezone.now()
    if pause.next_trial_at is None or pause.next_trial_at > now:
        return False
    wait = min(max(now - pause.since, FIRST_TRIAL), LATER_TRIALS)
    return bool(Pause.objects.filter(next_trial_at=pause.next_trial_at).update(next_trial_at=now + wait))


def has_refusals() -> bool:
    return Refusal.objects.exists()


@transaction.atomic
def note_success(was_trial: bool) -> None:
    """Record that the server took a message: forget its refusals, and after a trial end an automatic pause."""
    Refusal.objects.all().delete()
    if was_trial and _automatic_pause().delete()[0]:
        ledger.retry_deferred_now()
        log.warning("The mail server takes mail again, so sending has resumed.")


@transaction.atomic
def note_no_connection(cause: str) -> None:
    Refusal.objects.create()
    if _faults_in_a_row() >= IN_A_ROW or _automatic_pause().exists():
        _pause(f"the mail server cannot be reached: {cause}")


@transaction.atomic
def note_set_up_refused(cause: str, claimed: Delivery | None) -> None:
    if claimed:
        ledger.settle(claimed, Outcome(State.FAILED, cause))
        Refusal.objects.create(delivery=claimed)
    _pause(remedies.with_its_cause(cause))


@transaction.atomic
def settle_refusal(delivery: Delivery, outcome: Outcome) -> None:
    """Record a refusal as the fault of its message, and take that back if it proves to be one of a run."""
    ledger.settle(delivery, outcome)
    if outcome.is_bad_address:
        refused_recipients.bounce(delivery, outcome.reply)
    if outcome.is_about_recipient or outcome.is_bad_address:
        _note_refused_recipient(delivery, outcome)
        return
    is_paused = _automatic_pause().exists()
    # Retries come in runs too, and a message that fails again says nothing new of the server.
    if delivery.attempts > 1 and not is_paused and not outcome.is_about_us:
        return
    Refusal.objects.create(delivery=delivery)
    if outcome.is_about_us:
        _pause(remedies.with_its_cause(outcome.reply))
    elif is_paused or _faults_in_a_row() >= IN_A_ROW:
        _pause(f"{IN_A_ROW} or more messages in a row were not taken, the last with: {outcome.reply}")
    if is_paused and outcome.state == State.UNKNOWN:
        _automatic_pause().update(next_trial_at=timezone.now() + TRIAL_AFTER_DOUBT)


def _note_refused_recipient(delivery: Delivery, outcome: Outcome) -> None:
    is_paused_for_them = _automatic_pause().filter(is_of_recipients=True).exists()
    if outcome.state == State.FAILED:
        refused_recipients.add_to_run(delivery)
        if is_paused_for_them or refused_recipients.is_everyone_refused():
            cause = f"the mail server has refused one recipient after another, the last with: {outcome.reply}"
            _pause(cause, is_of_recipients=True)
            return
    # If this was a trial, it has shown nothing about the server.
    _automatic_pause().update(next_trial_at=timezone.now())


def _faults_in_a_row() -> int:
    return Refusal.objects.filter(is_of_recipient=False).count()


def _automatic_pause() -> QuerySet[Pause]:
    return Pause.objects.exclude(next_trial_at=None)


def _pause(cause: str, is_of_recipients: bool = False) -> None:
    refused_recipients.take_back(Refusal.objects.filter(is_of_recipient=is_of_recipients))
    why = {"cause": cause, "is_of_recipients": is_of_recipients}
    if Pause.objects.get_or_create(pk=1, defaults={**why, "next_trial_at": timezone.now() + FIRST_TRIAL})[1]:
        # The server's words may hold an address.
        log.error("Sending is paused, since mail cannot be sent. For the cause, run: inbox-papers status")
    else:
        _automatic_pause().update(**why)
