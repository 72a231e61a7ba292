from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from digest.backup.file_format import describe_rows
from digest.backup.restoring import restore_backup
from digest.management.base import ProductCommand
from digest.outbox import pausing


class Command(ProductCommand):
    help = "Fill an empty database, SQLite or PostgreSQL, from a backup. Sending is left paused."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        self.say(f"Restored {describe_rows(restore_backup(file))}, with the signing key.")
        if pause := pausing.current():
            self.say(pausing.describe(pause))
