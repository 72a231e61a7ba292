import shlex
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.csv_columns import USES, Column
from accounts.csv_import import ImportPlan, UnsettledColumnsError
from accounts.csv_table import UnreadableListError
from digest.management.base import ProductCommand
from digest.membership.list_import import import_list


class Command(ProductCommand):
    help = "Import a list of subscribers: a CSV file, an Excel workbook, or addresses pasted from a mail program."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--confirmed", action="store_true", help="they have consented; otherwise they are invited")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen and change nothing")
        parser.add_argument(
            "--use",
            action="append",
            default=[],
            metavar="COLUMN=USE",
            help=f"what a column, given by its heading or number, is used for: {', '.join(USES)}",
        )
        parser.add_argument(
            "--mail-if",
            action="append",
            default=[],
            nargs=2,
            metavar=("COLUMN", "ANSWER"),
            help="an answer in that column that gets mail; give it once for each, and the other answers get none",
        )

    def handle(self, *args: Any, file: Path, confirmed: bool, dry_run: bool, use: list[str], **options: Any) -> None:
        if faulty := [choice for choice in use if "=" not in choice]:
            raise CommandError(f"--use {faulty[0]}: give the column and its use, such as --use Newsletter=agreed.")
        answers: dict[str, list[str]] = {}
        for column, answer in options["mail_if"]:
            answers.setdefault(column, []).append(answer)
        try:
            plan = import_list(file, confirmed, dry_run, dict(choice.rsplit("=", 1) for choice in use), answers)
        except UnsettledColumnsError as error:
            raise CommandError(_asking_about(error.columns)) from error
        except UnreadableListError as error:
            raise CommandError(f"{file}: {error}") from error
        self._report(plan, is_done=not dry_run)
        if plan.unsettled:
            raise CommandError(_asking_about(plan.unsettled))
        if plan.states["pending"] and not confirmed and not dry_run:
            self.stdout.write("Their invitations are queued.")
        if plan.problems and not (plan.new or plan.known or plan.leavers or plan.erased):
            raise CommandError("No row could be used. Correct the lines above and import again.")

    def _report(self, plan: ImportPlan, is_done: bool) -> None:
        """Print what the import does. The details go to standard error, so that a script reads only the result."""
        for column in plan.columns:
            heading = f" “{column.label}”" if column.heading else ""
            self.stderr.write(f"Column {column.number}{heading}: {column.use or 'not settled'}", style_func=str)
        for line in (*plan.stopped, *plan.hints):
            self.stderr.write(line, style_func=str)
        for problem in plan.problems:
            self.stderr.write(problem)
        if not plan.unsettled:
            self.stdout.write(plan.describe(is_done))


def _asking_about(columns: list[Column]) -> str:
    lines = [f"{UnsettledColumnsError(columns)} Run the command again with:"]
    for column in columns:
        lines.append(f"For “{column.label}”:")
        for answer, count in column.answers:
            lines.append(f"  --mail-if {column.number} {shlex.quote(answer)}  ({count:,} answered so)")
        likely_uses = ["agreed", "unsubscribed", "status", "interests", "ignored"]
        for use in ["email"] if column.holds_addresses else likely_uses:
            lines.append(f"  --use {shlex.quote(f'{column.heading or column.number}={use}')}  ({USES[use]})")
    if len(others := [f"--use {column.number}=ignored" for column in columns if not column.holds_addresses]) > 1:
        lines.append(f"If none of them is about mail: {' '.join(others)}")
    return "\n".join(lines)
