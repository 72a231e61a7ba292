from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.csv_table import UnreadableListError
from digest.management.base import ProductCommand
from digest.membership.list_import import import_list


class Command(ProductCommand):
    help = "Import a CSV file: email, and optionally name, interests, frequency, weekday, hour, timezone and status."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--confirmed", action="store_true", help="they have consented; otherwise they are invited")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen and change nothing")

    def handle(self, *args: Any, file: Path, confirmed: bool, dry_run: bool, **options: Any) -> None:
        try:
            plan = import_list(file, confirmed, dry_run)
        except UnreadableListError as error:
            raise CommandError(f"{file}: {error}") from error
        for problem in plan.problems:
            self.stderr.write(problem)
        self.stdout.write(plan.describe(is_done=not dry_run))
        if plan.states["pending"] and not confirmed and not dry_run:
            self.stdout.write("Their invitations are queued.")
        if plan.problems and not (plan.new or plan.known or plan.leavers or plan.erased):
            raise CommandError("No row could be used. Correct the lines above and import again.")
