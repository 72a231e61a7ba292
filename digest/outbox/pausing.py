"""Telling a fault of the mail server from a fault of one message, and pausing for the first.

While such a pause lasts, one message is tried now and then, and the first that is taken ends it.
"""

import logging
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.states import mark_bounced, undo_bounce
from digest.outbox import ledger
from digest.outbox.models import Delivery, Pause, Refusal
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
    return (
        f"{since} ({pause.cause}). Check EMAIL_URL and FROM_EMAIL, and the mail server. "
        "Mail stays queued, and sending resumes when the server takes a message."
    )


def pause_until_resumed(cause: str = "The operator paused it.") -> None:
    Pause.objects.update_or_create(pk=1, defaults={"cause": cause, "next_trial_at": None})


def resume() -> None:
    """The operator's own pause ends. One for a fault must be ended by the server, which is asked at once."""
    Pause.objects.filter(next_trial_at=None).delete()
    bring_trial_forward()


def bring_trial_forward() -> None:
    Pause.objects.exclude(next_trial_at=None).update(next_trial_at=timezone.now())


def take_trial(pause: Pause) -> bool:
    """True for the one sender that may try now."""
    now = timezone.now()
    if pause.next_trial_at is None or pause.next_trial_at > now:
        return False
    wait = min(max(now - pause.since, FIRST_TRIAL), LATER_TRIALS)
    return bool(Pause.objects.filter(next_trial_at=pause.next_trial_at).update(next_trial_at=now + wait))


def has_refusals() -> bool:
    return Refusal.objects.exists()


def note_success(was_trial: bool) -> None:
    Refusal.objects.all().delete()
    if was_trial and Pause.objects.exclude(next_trial_at=None).delete()[0]:
        log.warning("The mail server takes mail again, so sending has resumed.")


@transaction.atomic
def note_no_connection(cause: str) -> None:
    Refusal.objects.create()
    if Refusal.objects.count() >= IN_A_ROW or _is_paused_by_a_fault():
        _pause(f"the mail server cannot be reached: {cause}")


@transaction.atomic
def note_set_up_refused(cause: str, claimed: Delivery | None) -> None:
    if claimed:
        ledger.settle(claimed, Outcome(State.FAILED, cause))
        Refusal.objects.create(delivery=claimed)
    _pause(f"our login or sender was refused: {cause}")


@transaction.atomic
def settle_refusal(delivery: Delivery, outcome: Outcome) -> None:
    """Blame the message, and take that back if it proves to be one of a run."""
    ledger.settle(delivery, outcome)
    has_bounced = outcome.is_bad_address and mark_bounced(delivery.subscriber_id, delivery.recipient)
    is_paused = _is_paused_by_a_fault()
    # Retries come in runs too, and a message that fails again says nothing new of the server.
    if delivery.attempts > 1 and not is_paused:
        return
    Refusal.objects.create(delivery=delivery, reader_was=delivery.subscriber.state if has_bounced else "")
    if outcome.is_about_us:
        _pause(f"our login or sender was refused: {outcome.reply}")
    elif is_paused or Refusal.objects.count() >= IN_A_ROW:
        _pause(f"{IN_A_ROW} or more messages in a row were not taken, the last with: {outcome.reply}")
    if is_paused and outcome.state == State.UNKNOWN:
        Pause.objects.exclude(next_trial_at=None).update(next_trial_at=timezone.now() + TRIAL_AFTER_DOUBT)


def _is_paused_by_a_fault() -> bool:
    return Pause.objects.exclude(next_trial_at=None).exists()


def _pause(cause: str) -> None:
    for refusal in Refusal.objects.exclude(delivery=None).select_related("delivery"):
        assert refusal.delivery
        Delivery.objects.filter(pk=refusal.delivery.pk, state=State.FAILED).update(state=State.DEFERRED)
        if refusal.reader_was:
            undo_bounce(refusal.delivery.subscriber_id, refusal.reader_was)
    Refusal.objects.all().delete()
    next_trial_at = timezone.now() + FIRST_TRIAL
    if Pause.objects.get_or_create(pk=1, defaults={"cause": cause, "next_trial_at": next_trial_at})[1]:
        # The server's words may hold an address.
        log.error("Sending is paused, since mail cannot be sent. For the cause, run: inbox-papers status")
    else:
        Pause.objects.exclude(next_trial_at=None).update(cause=cause)
