from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from accounts.validation import clean_address
from digest.doctor.all_checks import examine
from digest.doctor.findings import Grade
from digest.management.base import ProductCommand
from digest.rendering.wording import counted


class Command(ProductCommand):
    help = "Check the database, mail, models, device, sources, queue and workers. Fails if it finds a fault."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--send-to", default="", metavar="ADDRESS", help="also send one test message")
        parser.add_argument("--retry-llm", action="store_true", help="put the language model through its trial again")

    def handle(self, *args: Any, send_to: str, retry_llm: bool, **options: Any) -> None:
        try:
            address = send_to and clean_address(send_to)
        except ValidationError as error:
            raise CommandError(f"--send-to: {error.messages[0]}") from error
        faults = 0
        for part, finding in examine(address, retry_llm):
            self.say(f"{finding.grade:9}{part + ':':10}{finding.text}")
            faults += finding.grade == Grade.FAULT
        if faults:
            raise CommandError(f"{counted(faults, 'fault')} found. Each line above names its remedy.")
        self.say("No fault found.")
