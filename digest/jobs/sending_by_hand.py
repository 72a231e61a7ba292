"""Draining the outbox by hand, with an account of all that did not go."""

from collections.abc import Callable

from django.utils import timezone

from digest.errors import OperatorError
from digest.jobs.mailing import WRITERS, describe_outcomes
from digest.outbox import pausing, rate_and_cap, send_queue
from digest.outbox.models import WAITING, Delivery
from digest.outbox.sender import drain
from digest.plumbing.stop_signals import holding_stops


def send_now(say: Callable[[str], object]) -> None:
    """Send all that is due, and say what became of it. Raises OperatorError if sending stays paused.

    Whoever runs this may just have repaired the cause of a pause, so a message is tried at once.
    """
    pausing.bring_trial_forward()
    with holding_stops() as is_stopping:
        say(f"Mail: {describe_outcomes(drain(WRITERS, is_stopping))}.")
        if pause := pausing.current():
            raise OperatorError(f"{pausing.describe(pause)} {send_queue.due().count():,} waiting.")
        if is_stopping():
            say(f"Stopped with {send_queue.due().count():,} waiting. Run it again to send them.")
        elif held := rate_and_cap.describe_cap():
            say(held)
        elif left := send_queue.due().count():
            say(f"{left:,} more are left to another sender that is running.")
        if later := Delivery.objects.filter(state__in=WAITING, not_before__gt=timezone.now()).count():
            say(f"{later:,} deferred will be tried again later; `status` gives the cause.")
