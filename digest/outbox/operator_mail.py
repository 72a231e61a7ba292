"""Mail to the operator, which goes past the queue, the pause and the limits, since it may be about them."""

from contextlib import closing
from uuid import uuid4

from digest.outbox import pausing
from digest.outbox.letters import Letter, Message
from digest.outbox.models import Delivery
from digest.outbox.sender import new_transport
from digest.outbox.transport import Outcome, SetUpError


def send_directly(address: str, letter: Letter) -> Outcome:
    with closing(new_transport()) as transport:
        try:
            transport.open()
            outcome = transport.send(Message(letter, address, uuid4().hex, {}))
        except (OSError, SetUpError) as error:
            return Outcome(Delivery.State.FAILED, str(error))
    if outcome.state == Delivery.State.SENT:
        pausing.note_success(was_trial=True)
    return outcome
