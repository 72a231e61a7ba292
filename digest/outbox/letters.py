"""From a rendered letter to the message that goes out, headers and all."""

from dataclasses import dataclass
from email import quoprimime
from email.utils import formataddr, parseaddr
from functools import cache
from typing import Any

from django.conf import settings
from django.core.mail import EmailMultiAlternatives

from accounts.tokens import Purpose, make_token
from digest.outbox.models import BULK, Delivery
from digest.rendering.environment import site_link

LONGEST_LINE = 998
HEADER_BYTES = 2_500


@dataclass(frozen=True)
class Letter:
    subject: str
    text: str
    html: str

    @property
    def encoded_size(self) -> int:
        """The most bytes that it takes as a message."""
        return HEADER_BYTES + _encoded_size(self.text) + _encoded_size(self.html)


def _encoded_size(body: str) -> int:
    # Django sends UTF-8 as it is, unless a line is too long for SMTP.
    if any(len(line) > LONGEST_LINE for line in body.encode().splitlines()):
        body = quoprimime.body_encode(body.encode().decode("latin-1"))
    return len(body.encode()) + body.count("\n")


class Message(EmailMultiAlternatives):
    return_path: str
    # As SMTP carries it.
    wire: bytes
    # What a provider is to quote in its webhooks, and what it answered.
    metadata: dict[str, str]
    anymail_status: Any

    def message(self) -> Any:
        mime = super().message()
        # A folded List-Unsubscribe breaks DKIM with some signers, and Gmail ignores an encoded one.
        mime.policy = mime.policy.clone(max_line_length=LONGEST_LINE)
        return mime


def unsubscribe_link(subscriber_id: int) -> str:
    return site_link("unsubscribe", make_token(Purpose.UNSUBSCRIBE, subscriber_id))


def build_message(delivery: Delivery, letter: Letter) -> Message:
    headers = {"Feedback-ID": f"{delivery.kind}:inbox-papers"}
    if delivery.kind in BULK:
        headers |= {
            "List-Id": formataddr(("Inbox Papers", f"digest.{_domain()}")),
            "List-Unsubscribe": f"<{unsubscribe_link(delivery.subscriber_id)}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        }
    return address_letter(letter, delivery.recipient, delivery.uid.hex, headers)


def address_letter(letter: Letter, recipient: str, uid: str, headers: dict[str, str]) -> Message:
    message = Message(
        # A title that spells an encoded word would otherwise be decoded by the reader's mail program.
        subject=" ".join(letter.subject.split()).replace("=?", "= ?"),
        body=letter.text,
        from_email=settings.FROM_EMAIL,
        to=[bare_address(recipient)],
        reply_to=[settings.REPLY_TO] if settings.REPLY_TO else None,
        headers={
            "Message-ID": f"<{uid}@{_domain()}>",
            # Some relays replace the Message-ID, and a bounce must still name its message.
            "X-Delivery-Id": uid,
            "Auto-Submitted": "auto-generated",
            "X-Auto-Response-Suppress": "OOF, AutoReply",
            **headers,
        },
    )
    if letter.html:
        message.attach_alternative(letter.html, "text/html")
    message.return_path = _own_address(settings.BOUNCE_ADDRESS or settings.FROM_EMAIL).replace("{id}", uid)
    message.metadata = {"delivery": uid}
    # Built now, so that a fault in it shows before anything is handed over.
    message.wire = message.message().as_bytes(linesep="\r\n").removesuffix(b"\r\n") + b"\r\n"
    return message


def bare_address(mailbox: str) -> str:
    """As an SMTP command needs it: with no name, and in ASCII."""
    name, _, domain = (parseaddr(mailbox)[1] if "<" in mailbox else mailbox).rpartition("@")
    if not (name.isascii() and (name + domain).isprintable()):
        raise ValueError("SMTP cannot carry this address")
    return f"{name}@{domain.encode('idna').decode()}"


_own_address = cache(bare_address)


def _domain() -> str:
    return _own_address(settings.FROM_EMAIL).rpartition("@")[2]
