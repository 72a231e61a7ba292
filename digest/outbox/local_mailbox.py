"""Where mail goes when there is no EMAIL_URL: a folder of .eml files that only the operator can open."""

import email
import email.policy
import re
import time
from collections.abc import Sequence
from datetime import datetime
from email.message import EmailMessage as StoredMessage
from pathlib import Path

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend


class MailboxBackend(BaseEmailBackend):
    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        folder().mkdir(mode=0o700, exist_ok=True)
        for message in email_messages:
            draft = folder() / f"{time.time_ns()}.draft"
            while draft.with_suffix(".eml").exists():
                draft = draft.with_stem(str(int(draft.stem) + 1))
            draft.touch(mode=0o600, exist_ok=False)
            draft.write_bytes(message.message().as_bytes())
            draft.rename(draft.with_suffix(".eml"))
        return len(email_messages)


def is_in_use() -> bool:
    return str(settings.EMAIL_BACKEND).endswith(MailboxBackend.__name__)


def delete_before(moment: datetime) -> None:
    for name in message_names():
        if name.isdecimal() and int(name) < moment.timestamp() * 1e9:
            (folder() / f"{name}.eml").unlink(missing_ok=True)


def folder() -> Path:
    return Path(settings.DIGEST_DATA_DIR) / "mailbox"


def message_names() -> list[str]:
    """The names of the stored messages, newest first."""
    return sorted((path.stem for path in folder().glob("*.eml")), reverse=True)


def read_message(name: str) -> StoredMessage:
    if not re.fullmatch(r"[0-9]{1,30}", name):
        raise FileNotFoundError(name)
    return email.message_from_bytes((folder() / f"{name}.eml").read_bytes(), policy=email.policy.default)


def body_of(message: StoredMessage, subtype: str) -> str:
    part = message.get_body((subtype,))
    return str(part.get_content()) if part else ""
