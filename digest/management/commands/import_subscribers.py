from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.csv_table import UnreadableListError
from digest.management.base import ProductCommand
from digest.membership.signup import import_list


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
        states = Counter(str(subscriber.state) for subscriber in plan.new)
        by_state = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items()))
        self.stdout.write(
            f"{'Would add' if dry_run else 'Added'} {len(plan.new):,}{f' ({by_state})' if by_state else ''}; "
            f"{plan.known:,} already here, {len(plan.leaving):,} marked as having left, "
            f"{plan.repeated:,} repeated, {len(plan.problems):,} left out."
        )
        if plan.erased:
            self.stdout.write(f"Not added, since they had themselves deleted: {plan.erased:,}.")
        if states["pending"] and not confirmed and not dry_run:
            self.stdout.write("Their invitations are queued.")
        if plan.problems and not (plan.new or plan.known or plan.leaving or plan.erased):
            raise CommandError("No row could be used. Correct the lines above and import again.")
