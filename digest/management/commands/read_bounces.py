import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from digest.management.base import ProductCommand
from digest.outbox.bounces.imap_mailbox import MAILS_A_VISIT, read_mailbox
from digest.outbox.bounces.parsing import MAX_BYTES, mails_in
from digest.outbox.bounces.reports import Finding, read_report


class Command(ProductCommand):
    help = "Act on bounces and complaints: from files, from one mail piped in, or from the IMAP mailbox."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="an .eml or mbox file; - for a pipe")
        parser.add_argument("--mailbox", action="store_true", help="read BOUNCE_MAILBOX_URL now")

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except CommandError as error:
            # A mail server that pipes to us then keeps the mail, and tries again.
            error.returncode = os.EX_TEMPFAIL
            raise

    def handle(self, *args: Any, files: list[Path], mailbox: bool, **options: Any) -> None:
        if mailbox:
            self._read_mailbox()
        elif not files and sys.stdin.isatty():
            raise CommandError("Name the files, pipe one mail in, or use --mailbox.")
        elif not files:
            files = [Path("-")]
        unread = [path for path in files if not self._read(path)]
        if unread:
            raise CommandError(f"{len(unread)} of the files could not be opened. The rest were read.")

    def _read(self, path: Path) -> bool:
        try:
            for mail in [_piped()] if path == Path("-") else mails_in(path):
                self.say(f"{path}: {read_report(mail)}")
        except OSError as error:
            self.stderr.write(f"{path}: {error.strerror}")
            return False
        return True

    def _read_mailbox(self) -> None:
        if not settings.BOUNCE_MAILBOX_URL:
            raise CommandError("Set BOUNCE_MAILBOX_URL, such as imaps://user:password@host/INBOX")
        findings: Counter[Finding] = Counter()
        while True:
            findings += (visit := read_mailbox())
            if visit.total() < MAILS_A_VISIT:
                break
        self.say("\n".join(f"{count:,} {finding}" for finding, count in findings.items()) or "No new mail.")


def _piped() -> bytes:
    mail = sys.stdin.buffer.read(MAX_BYTES)
    # To a mail server, a pipe that closes early is a failure.
    while sys.stdin.buffer.read(MAX_BYTES):
        pass
    return mail
