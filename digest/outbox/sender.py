"""Drain the outbox, a message at a time."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing

from digest.outbox import ledger
from digest.outbox.letters import Letter, build_message
from digest.outbox.models import Delivery
from digest.outbox.transport import MailServerError, Outcome, Transport

# Small, so that a confirmation never waits long behind digests.
BATCH = 50

Writers = Mapping[str, Callable[[Delivery], Letter]]

log = logging.getLogger(__name__)


def drain(writers: Writers, should_stop: Callable[[], bool] = lambda: False) -> Counter[str]:
    """Send what is due, with `writers` rendering each kind of message. Counts the states they ended in."""
    outcomes: Counter[str] = Counter()
    if not ledger.has_work():
        return outcomes
    with ledger.sender_slot() as slot, closing(Transport()) as transport:
        while batch := ledger.next_batch(BATCH):
            for delivery in batch:
                if should_stop():
                    return outcomes
                if outcome := _attempt(delivery, writers, transport, slot):
                    outcomes[outcome.state.value] += 1
    return outcomes


def _attempt(delivery: Delivery, writers: Writers, transport: Transport, slot: int) -> Outcome | None:
    try:
        # Connecting comes before the claim, so that a server that is down leaves nothing in doubt.
        transport.open()
        if not ledger.claim(delivery, slot):
            return None
        outcome = _write_and_send(delivery, writers, transport)
    except MailServerError as error:
        ledger.put_back(delivery, error.cause, slot)
        raise
    ledger.settle(delivery, outcome)
    return outcome


def _write_and_send(delivery: Delivery, writers: Writers, transport: Transport) -> Outcome:
    try:
        message = build_message(delivery, writers[delivery.kind](delivery))
    except Exception as error:  # One message that cannot be written must not stop the rest.
        log.exception("Delivery %s could not be rendered", delivery.pk)
        return Outcome(Delivery.State.DEFERRED, f"It could not be rendered: {type(error).__name__}: {error}")
    return transport.send(message)
