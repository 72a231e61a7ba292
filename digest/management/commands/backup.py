from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from digest.backup.file_format import describe_rows
from digest.backup.writing import note_backup, write_backup
from digest.management.base import ProductCommand


class Command(ProductCommand):
    help = "Write the whole database and the signing key to one file. The site can go on running."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="such as backup.zip")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        self.say(f"Wrote {describe_rows(write_backup(file))} to {file}. It holds the signing key: keep it private.")
        note_backup()
