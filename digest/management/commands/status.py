import json
from typing import Any

from django.core.management.base import CommandParser

from digest.jobs.monitoring.status import collect_status, describe_status
from digest.management.base import ProductCommand


class Command(ProductCommand):
    help = "Count papers, likes, subscribers and deliveries, and name what is wrong."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", dest="as_json", help="print one JSON object")

    def handle(self, *args: Any, as_json: bool, **options: Any) -> None:
        status = collect_status()
        self.stdout.write(json.dumps(status) if as_json else describe_status(status))
