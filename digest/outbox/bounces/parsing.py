"""Read a mail that came back: a bounce (RFC 3464, or in a server's own words) or a complaint (RFC 5965)."""

import email
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Any

from digest.outbox.smtp_replies import tidy

# What a report says comes first, and then the message that it returns.
MAX_BYTES = 300_000
MAX_CONTAINERS = 50
MAX_CONTENT_TYPE = 1_000
MAX_UIDS = 200

_UID = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")
_START_OF_RETURNED = re.compile(r"^(?:Received|X-Received|Return-Path|DKIM-Signature|Message-ID):", re.I | re.M)
_COMPLAINT = re.compile(r"^Feedback-Type:[ \t]*(?:abuse|fraud|opt-out|other)", re.I | re.M)
_FROM_A_SERVER = re.compile(r"mailer-daemon|postmaster@", re.I)
_FAILURE = re.compile(r"fail|undeliver|(?:not|n't)(?: be)? deliver|unable to deliver|returned", re.I)
_DELAY = re.compile(r"\bdelay|not yet been delivered|will (?:keep trying|retry|be retried)|is a warning", re.I)
_SMTP_REFUSAL = re.compile(r"(?<![\d.])\b[45]\d\d[ -]")


@dataclass(frozen=True)
class Notice:
    """What a mail that came back reports.

    With no `failures` and no complaint, it is some other mail: a delay, an out-of-office reply, a person's.
    """

    # All that could be the id of one of our messages.
    uids: tuple[str, ...] = ()
    is_complaint: bool = False
    # For each failure, the text that names its recipient, and the cause.
    failures: tuple[tuple[str, str], ...] = ()

    def cause_for(self, address: str) -> str | None:
        """Why mail to this address failed. None if only another failed, such as one of several that it forwards to."""
        named = re.compile(rf"(?<![\w.+-]){re.escape(address)}(?![\w-]|\.\w)", re.I)
        return next((cause for text, cause in self.failures if named.search(text)), None)


class _Part(Message):
    def get_boundary(self, failobj: Any = None) -> Any:
        """The part's MIME boundary, or `failobj` if its Content-Type is too long or broken.

        The library takes quadratic time over a header's parameters, and raises errors for broken ones.
        """
        with suppress(TypeError, ValueError):
            if len(str(self["Content-Type"])) <= MAX_CONTENT_TYPE:
                return super().get_boundary(failobj)
        return failobj


def read_notice(raw: bytes) -> Notice:
    whole = re.sub(r"\r\n?", "\n", raw[:MAX_BYTES].decode("utf-8-sig", "replace").lstrip())
    if len(re.findall(r"(?i)content-type:\s*(?:multipart|message)/", whole)) > MAX_CONTAINERS:
        return Notice()
    mail = email.message_from_bytes(whole.encode(), _Part)
    everything = "\n".join([whole, *(_text_of(part) for part in mail.walk())])
    uids = tuple(dict.fromkeys(_UID.findall(everything.lower())))[:MAX_UIDS]
    said = "\n\n".join(_START_OF_RETURNED.split(text, 1)[0] for text in _own_texts(mail))
    if _is_complaint(mail, said):
        return Notice(uids, is_complaint=True)
    return Notice(uids, failures=tuple(_failures(mail, said)))


def _is_complaint(mail: Message, said: str) -> bool:
    # Microsoft sends the message alone, with a header added.
    return bool(_COMPLAINT.search(said)) or any("X-HmXmrOriginalRecipient" in part for part in mail.walk())


def _failures(mail: Message, said: str) -> Iterator[tuple[str, str]]:
    blocks = [block for block in _paragraphs(said) if _field(block, "Action")]
    if recipients := [block for block in blocks if _field(block, "Final-Recipient")]:
        in_prose = tidy(_refusal_in(said))
        for block in recipients:
            if _field(block, "Action").lower().startswith("failed"):
                cause = f"{_field(block, 'Status')} {_field(block, 'Diagnostic-Code') or in_prose}"
                # The only recipient may have been rewritten, and stand as we wrote it in the prose alone.
                yield block if len(recipients) > 1 else said, tidy(cause)
    elif _is_bounce_in_prose(mail, said):
        yield f"{mail.get('X-Failed-Recipients', '')}\n{said}", tidy(_refusal_in(said))


def _is_bounce_in_prose(mail: Message, said: str) -> bool:
    is_from_a_server = _FROM_A_SERVER.search(str(mail.get("From", ""))) or "X-Failed-Recipients" in mail
    opening = f"{mail.get('Subject', '')}\n{said[:500]}"
    is_other_report = _DELAY.search(opening) or _field(said, "Feedback-Type")
    return bool(is_from_a_server and _FAILURE.search(opening) and not is_other_report)


def _refusal_in(prose: str) -> str:
    return next((paragraph for paragraph in _paragraphs(prose) if _SMTP_REFUSAL.search(paragraph)), prose)


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n[ \t]*\n", text)


def _field(block: str, name: str) -> str:
    found = re.search(rf"^{name}:(.*(?:\n[ \t].*)*)", block, re.I | re.M)
    return tidy(found[1]) if found else ""


def _own_texts(part: Message) -> Iterator[str]:
    """The report's own words, without the message that it returns. A part whose boundary is broken comes whole."""
    kind = part.get_content_type()
    if "rfc822" in kind or kind in ("message/global", "message/global-headers", "text/html"):
        return
    if not part.is_multipart():
        yield _text_of(part)
        return
    for child in part.get_payload():
        assert isinstance(child, Message)
        if part.get_content_maintype() == "message":  # Its fields were read as headers.
            yield "".join(f"{name}: {value}\n" for name, value in child.items())
        yield from _own_texts(child)


def _text_of(part: Message) -> str:
    body = part.get_payload(decode=True)
    return body.decode(errors="replace").replace("\r\n", "\n") if isinstance(body, bytes) else ""


def mails_in(path: Path) -> Iterator[bytes]:
    """The mails in a file, which is either one mail or an mbox."""
    with path.open("rb") as file:
        opening = file.read(MAX_BYTES)
    if not (opening.startswith(b"From ") and path.is_file()):
        yield opening
        return
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            yield box.get_file(key).read(MAX_BYTES)
