"""From a rendered letter to the message that goes out, headers and all."""

from dataclasses import dataclass
from email.utils import format_datetime
from functools import cache, cached_property
from typing import Any

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.utils import timezone

from accounts.tokens import Purpose, make_token
from digest.outbox import mime
from digest.outbox.models import BULK, Delivery
from digest.rendering.links import token_link

HEADER_BYTES = 2_500


@dataclass(frozen=True)
class Letter:
    subject: str
    text: str
    html: str = ""

    @cached_property
    def parts(self) -> list[bytes]:
        return self.encoded_parts(allows_8bit=True)

    def encoded_parts(self, allows_8bit: bool) -> list[bytes]:
        texts = {"plain": self.text} | ({"html": self.html} if self.html else {})
        return [mime.text_part(text, subtype, allows_8bit) for subtype, text in texts.items()]

    @property
    def encoded_size(self) -> int:
        """The most bytes that the letter takes as a message."""
        return HEADER_BYTES + sum(map(len, self.parts))


class Message:
    """A letter with its headers, ready to send. Making one raises any fault in it, before anything is handed over."""

    def __init__(self, letter: Letter, recipient: str, uid: str, headers: dict[str, str]) -> None:
        self.letter = letter
        self.recipient = mime.bare_address(recipient)
        self.uid = uid
        self.return_path = _bare(settings.BOUNCE_ADDRESS or settings.FROM_EMAIL).replace("{id}", uid)
        # A title that spells an encoded word would otherwise be decoded by the reader's mail program.
        self.subject = " ".join(letter.subject.split()).replace("=?", "= ?")
        self.headers = {
            "Message-ID": message_id(uid),
            # Some relays replace the Message-ID, and a bounce must still name its message.
            "X-Delivery-Id": uid,
            "Auto-Submitted": "auto-generated",
            "X-Auto-Response-Suppress": "OOF, AutoReply",
            **headers,
        }
        first = {"Date": format_datetime(timezone.now()), "From": _named(settings.FROM_EMAIL), "To": self.recipient}
        first |= {"Reply-To": _named(settings.REPLY_TO)} if settings.REPLY_TO else {}
        self._all_headers = first | {"Subject": self.subject} | self.headers
        self.wire = self._assemble(letter.parts)

    @property
    def wire_in_ascii(self) -> bytes:
        """The message's bytes in ASCII alone, for a server that does not offer 8BITMIME (RFC 6152)."""
        return self._assemble(self.letter.encoded_parts(allows_8bit=False))

    def _assemble(self, parts: list[bytes]) -> bytes:
        return mime.assemble(self._all_headers, parts, boundary=f"={self.uid}=")

    def for_django(self) -> Any:
        message: Any = _DjangoMessage(self.subject, self.letter.text, settings.FROM_EMAIL, [self.recipient])
        message.reply_to = [settings.REPLY_TO] if settings.REPLY_TO else []
        message.extra_headers = self.headers
        if self.letter.html:
            message.attach_alternative(self.letter.html, "text/html")
        # A provider quotes this in its webhooks.
        message.metadata = {"delivery": self.uid}
        return message


class _DjangoMessage(EmailMultiAlternatives):
    """Amazon's API is handed the message just as Django writes it.

    That is why Django is held at 5.2: version 6 encodes a long List-Unsubscribe in a way that Gmail ignores.
    """

    def message(self) -> Any:
        built = super().message()
        # Keeps List-Unsubscribe on one line.
        built.policy = built.policy.clone(max_line_length=mime.LONGEST_LINE)
        return built


def unsubscribe_link(subscriber_id: int) -> str:
    return token_link("unsubscribe", make_token(Purpose.UNSUBSCRIBE, subscriber_id))


def stop_alerts_link(subscriber_id: int) -> str:
    return token_link("stop-alerts", make_token(Purpose.STOP_ALERTS, subscriber_id))


def build_message(delivery: Delivery, letter: Letter) -> Message:
    # Gmail reports complaints only as totals for each Feedback-ID.
    headers = {"Feedback-ID": f"{delivery.kind}:inbox-papers"}
    if delivery.kind in BULK:
        # Same-day mail is a list of its own, and leaving it leaves the digest as it is.
        name, way_out = (
            ("alerts", stop_alerts_link) if delivery.kind == Delivery.Kind.ALERT else ("digest", unsubscribe_link)
        )
        headers |= {
            "List-Id": _list_id(settings.SITE_NAME, f"{name}.{_domain()}"),
            "List-Unsubscribe": f"<{way_out(delivery.subscriber_id)}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        }
    return Message(letter, delivery.recipient, delivery.uid.hex, headers)


_bare = cache(mime.bare_address)
_named = cache(mime.named_address)
_list_id = cache(mime.with_name)


def message_id(uid: str) -> str:
    return f"<{uid}@{_domain()}>"


def _domain() -> str:
    return _bare(settings.FROM_EMAIL).rpartition("@")[2]
