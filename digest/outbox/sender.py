"""Drain the outbox, a message at a time."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from digest.outbox import ledger, pausing, rate_and_cap, send_queue, smtp_replies
from digest.outbox.letters import Letter, Message, build_message
from digest.outbox.models import Delivery
from digest.outbox.smtp import SMTPTransport
from digest.outbox.transport import LocalTransport, Outcome, SetUpError, Transport

# Then the queue is read again, so that a confirmation never waits long behind digests.
SECONDS_A_BATCH = 2
# Writing several in a row keeps that code in the CPU's cache.
WRITTEN_AHEAD = 50
LONGEST_SLEEP = 0.5
SECONDS_BEFORE_RECONNECTING = 0.2
SECONDS_FOR_THE_DATABASE = 60

Write = Callable[[Delivery], Letter]
# It is shown the whole batch first, and can fetch what it needs for all at once.
Writer = Callable[[Sequence[Delivery]], Write]
Writers = Mapping[str, Writer]

State = Delivery.State
log = logging.getLogger(__name__)


class NothingLeftError(Exception):
    """Raised by a writer whose message has lost all that it was to hold."""


def one_by_one(write: Write) -> Writer:
    return lambda batch: write


def new_transport() -> Transport:
    if settings.MAIL_PROVIDER:
        from digest.outbox.providers import ProviderTransport  # django-anymail is an extra.

        return ProviderTransport()
    is_smtp = settings.EMAIL_BACKEND == "django.core.mail.backends.smtp.EmailBackend"
    return SMTPTransport() if is_smtp else LocalTransport()


def drain(writers: Writers, should_stop: Callable[[], bool] = lambda: False) -> Counter[str]:
    """Send what is due, as far as a pause and the daily cap allow. Counts the states that messages were left in."""
    ledger.settle_dead_senders()
    if not send_queue.due().exists():
        return Counter()
    with ledger.sender_slot() as slot, closing(new_transport()) as transport:
        if slot is None:
            return Counter()
        sender = _Sender(writers, transport, slot, should_stop, Counter(), set())
        while not should_stop() and sender.send_some():
            pass
    # A pause may have taken back the blame, and a retry may have gone.
    later = Delivery.objects.only("state").in_bulk(sender.unsent)
    return sender.outcomes + Counter(delivery.state for delivery in later.values() if delivery.state != State.SENT)


@dataclass
class _Sender:
    writers: Writers
    transport: Transport
    slot: int
    should_stop: Callable[[], bool]
    outcomes: Counter[str]
    unsent: set[int]
    is_trial: bool = False
    has_refusals: bool = False
    is_one_too_many: bool = False

    def send_some(self) -> bool:
        """Send a batch, or a trial during a pause. Returns False when there is no more that this sender can do."""
        kinds = rate_and_cap.kinds_within_cap()
        pause = pausing.current()
        self.is_trial = bool(pause)
        self.has_refusals = pausing.has_refusals()
        if pause:
            may_try = not rate_and_cap.seconds_to_next_turn() and pausing.take_trial(pause)
            trial = send_queue.one_for_a_trial(kinds) if may_try else []
            self._send_batch(trial)
            return bool(trial) or not pausing.current()
        if (seconds := rate_and_cap.seconds_to_next_turn()) > LONGEST_SLEEP and send_queue.due().filter(
            kind__in=kinds
        ).exists():
            time.sleep(min(seconds - LONGEST_SLEEP / 2, LONGEST_SLEEP))
            return True
        with send_queue.next_batch(kinds, rate_and_cap.batch_size()) as batch:
            self._send_batch(batch)
            return bool(batch) and not self.is_one_too_many

    def _send_batch(self, batch: list[Delivery]) -> None:
        if not batch:
            return
        deadline = time.monotonic() + SECONDS_A_BATCH
        struck = {delivery.pk for delivery in batch if ledger.strike_if_pointless(delivery)}
        self.unsent |= struck
        for delivery, message in _write_messages(
            [one for one in batch if one.pk not in struck], self.writers[batch[0].kind]
        ):
            if self.should_stop() or not self._attempt(delivery, message) or time.monotonic() > deadline:
                return

    def _attempt(self, delivery: Delivery, message: Message | Outcome) -> bool:
        """Send one message and record the outcome. Returns False if the rest of the batch should be read again."""
        # Writing and connecting come before the claim, so that neither can leave a message in doubt.
        if isinstance(message, Outcome):
            if ledger.claim(delivery, self.slot, self.is_trial):
                ledger.settle(delivery, message)
                self.unsent.add(delivery.pk)
            return True
        if not (self._connect() and self._claim(delivery)):
            return False
        try:
            outcome = self.transport.send(message)
        except SetUpError as error:
            self.unsent.add(delivery.pk)
            pausing.note_set_up_refused(str(error), delivery)
            return False
        _retry_until_database_is_back(lambda: self._settle(delivery, outcome))
        return outcome.state == State.SENT or not pausing.current()

    def _connect(self) -> bool:
        try:
            self.transport.open()
        except SetUpError as error:
            pausing.note_set_up_refused(str(error), None)
        except OSError as error:
            # Servers limit how many connections one client may have.
            self.is_one_too_many = not self.is_trial and ledger.has_another_just_sent(self.slot)
            if not self.is_one_too_many:
                pausing.note_no_connection(smtp_replies.tidy(f"{type(error).__name__}: {error}"))
                time.sleep(SECONDS_BEFORE_RECONNECTING)
        else:
            return True
        return False

    def _claim(self, delivery: Delivery) -> bool:
        if seconds := rate_and_cap.seconds_to_next_turn():
            time.sleep(min(seconds, LONGEST_SLEEP))
        return rate_and_cap.in_turn(delivery.kind, lambda: ledger.claim(delivery, self.slot, self.is_trial))

    def _settle(self, delivery: Delivery, outcome: Outcome) -> None:
        if outcome.state != State.SENT:
            pausing.settle_refusal(delivery, outcome)
            self.unsent.add(delivery.pk)
            self.has_refusals = True
            return
        ledger.settle(delivery, outcome)
        self.outcomes[State.SENT.value] += 1
        if self.has_refusals or self.is_trial:
            pausing.note_success(self.is_trial)
            self.has_refusals = False


def _write_messages(batch: Sequence[Delivery], writer: Writer) -> Iterator[tuple[Delivery, Message | Outcome]]:
    try:
        write = writer(batch)
    except (OperationalError, InterfaceError):
        raise
    except Exception:  # Written one by one, the fault stays with its own message.

        def write(delivery: Delivery) -> Letter:
            return writer([delivery])(delivery)

    for start in range(0, len(batch), WRITTEN_AHEAD):
        yield from [(delivery, _message_or_fault(delivery, write)) for delivery in batch[start : start + WRITTEN_AHEAD]]


def _message_or_fault(delivery: Delivery, write: Write) -> Message | Outcome:
    try:
        return build_message(delivery, write(delivery))
    except NothingLeftError:
        return Outcome(State.CANCELLED, "Nothing in it may be sent any more.")
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:  # One message that cannot be written must not stop the rest.
        log.exception("Delivery %s could not be rendered", delivery.pk)
        return Outcome(
            State.DEFERRED, smtp_replies.tidy(f"It could not be rendered: {type(error).__name__}: {error!r}")
        )


def _retry_until_database_is_back(record: Callable[[], None]) -> None:
    """Call `record`, waiting for the database if it is down, since only this process knows the message's fate."""
    try:
        record()
    except (OperationalError, InterfaceError):
        Retrying(
            before=lambda _: connection.close(),
            retry=retry_if_exception_type((OperationalError, InterfaceError)),
            wait=wait_fixed(0.5),
            stop=stop_after_delay(SECONDS_FOR_THE_DATABASE),
            reraise=True,
        )(record)
        raise  # Our locks went with the old connection.
