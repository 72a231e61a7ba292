"""Mail to the operator, which goes past the queue, the pause and the limits, since it may be about them."""

import hashlib
from contextlib import closing, suppress
from uuid import uuid4

from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet

from digest.outbox import local_mailbox, pausing
from digest.outbox.letters import Letter, Message
from digest.outbox.models import Delivery
from digest.outbox.sender import new_transport
from digest.outbox.transport import Outcome, SetUpError
from digest.site_details.details import change_details, current_details


def send_directly(address: str, letter: Letter) -> Outcome:
    with closing(new_transport()) as transport:
        try:
            transport.open()
            outcome = transport.send(Message(letter, address, uuid4().hex, {}))
        except (OSError, SetUpError) as error:
            return Outcome(Delivery.State.FAILED, str(error))
    if outcome.state == Delivery.State.SENT:
        pausing.note_success(was_trial=True)
        with suppress(DatabaseError):
            change_details(tested_mail_server=_mail_server())
    return outcome


def has_mail_left() -> bool:
    """Whether the present mail server has taken a test or, on a site that has had none, any other message."""
    if local_mailbox.is_in_use():
        return False
    if tested := current_details().tested_mail_server:
        return tested == _mail_server()
    return taken_by_a_server().exists()


def taken_by_a_server() -> QuerySet[Delivery]:
    """The sent messages, without those that went to the local mailbox, which gives no reply."""
    return Delivery.objects.filter(state=Delivery.State.SENT).exclude(reply="")


def _mail_server() -> str:
    parts = settings.EMAIL_BACKEND, settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_HOST_USER
    return hashlib.sha256(repr(parts).encode()).hexdigest()
