"""What carries a message, and what it says became of it."""

from dataclasses import dataclass
from typing import Any, Protocol

from django.core.mail import get_connection

from digest.outbox.letters import Message
from digest.outbox.models import Delivery
from digest.outbox.set_up_faults import Fault


@dataclass(frozen=True)
class Outcome:
    state: Delivery.State
    reply: str = ""
    provider_id: str | None = None
    is_bad_address: bool = False
    # The connection was lost before the body, so a new one may do at once.
    is_drop: bool = False
    # Said of this message, though it will be true of all.
    is_about_us: bool = False
    # It says nothing of how the next message will fare.
    is_about_recipient: bool = False


class SetUpError(Exception):
    """Raised when our login or our sender is refused. Nothing was handed over."""


class LoginError(SetUpError):
    """A login that failed for a known cause, with which its text begins."""

    def __init__(self, fault: Fault, said: str = "") -> None:
        super().__init__(f"{fault.cause}: {said}" if said else fault.cause)
        self.fault = fault


class Transport(Protocol):
    """One connection, reused from message to message. Both `open` and `send` may raise SetUpError."""

    def open(self) -> None:
        """Connect unless connected, or raise OSError."""

    def send(self, message: Message) -> Outcome: ...

    def close(self) -> None: ...


class LocalTransport:
    """A Django backend that keeps mail on this machine, such as the local mailbox."""

    def __init__(self) -> None:
        self.backend: Any = get_connection()

    def open(self) -> None:
        self.backend.open()

    def send(self, message: Message) -> Outcome:
        try:
            self.backend.send_messages([message.for_django()])
        except OSError as error:
            raise SetUpError(f"It cannot be stored: {error}") from error
        return Outcome(Delivery.State.SENT)

    def close(self) -> None:
        self.backend.close()
