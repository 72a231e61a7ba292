import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from accounts.csv_export import export_list
from digest.management.base import ProductCommand
from digest.plumbing.private_files import private_draft


class Command(ProductCommand):
    help = "Write every subscriber as CSV, which `import_subscribers --confirmed` reads back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="default: standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        if file == "-":
            sys.stdout.flush()
            with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
                export_list(stream)
            return
        with private_draft(Path(file)) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            count = export_list(stream)
        self.say(f"Wrote {count:,} to {file}.")
