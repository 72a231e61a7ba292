"""From a rendered letter to the message that goes out, headers and all."""

from dataclasses import dataclass
from email import quoprimime
from email.utils import formataddr, parseaddr
from typing import Any

from django.conf import settings
from django.core.mail import EmailMultiAlternatives

from accounts.tokens import Purpose, make_token
from digest.outbox.models import Delivery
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


class _Message(EmailMultiAlternatives):
    def seal(self) -> None:
        """Build the MIME message now, so that a fault in it shows before anything is handed over."""
        self.sealed = super().message()
        # A folded List-Unsubscribe breaks DKIM with some signers, and Gmail ignores an encoded one.
        self.sealed.policy = self.sealed.policy.clone(max_line_length=LONGEST_LINE)

    def message(self) -> Any:
        return self.sealed


def unsubscribe_link(subscriber_id: int) -> str:
    return site_link("unsubscribe", make_token(Purpose.UNSUBSCRIBE, subscriber_id))


def build_message(delivery: Delivery, letter: Letter) -> EmailMultiAlternatives:
    domain = parseaddr(settings.FROM_EMAIL)[1].rpartition("@")[2].encode("idna").decode()
    headers = {
        "Message-ID": f"<{delivery.uid.hex}@{domain}>",
        "Auto-Submitted": "auto-generated",
        "X-Auto-Response-Suppress": "OOF, AutoReply",
    }
    if delivery.kind == Delivery.Kind.DIGEST:
        headers |= {
            "List-Id": formataddr(("Inbox Papers", f"digest.{domain}")),
            "List-Unsubscribe": f"<{unsubscribe_link(delivery.subscriber_id)}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        }
    message = _Message(
        # A title that spells an encoded word would otherwise be decoded by the reader's mail program.
        subject=" ".join(letter.subject.split()).replace("=?", "= ?"),
        body=letter.text,
        from_email=settings.FROM_EMAIL,
        to=[delivery.address or delivery.subscriber.email],
        reply_to=[settings.REPLY_TO] if settings.REPLY_TO else None,
        headers=headers,
    )
    message.attach_alternative(letter.html, "text/html")
    message.seal()
    return message
