from typing import Any

from django.core.management.base import CommandError, CommandParser

from digest.dashboard import pulses
from digest.dashboard.stalls import faults_for_a_monitor
from digest.management.base import ProductCommand


class Command(ProductCommand):
    help = "Fail when /healthz does or, given a job, when it has shown no life for two minutes."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("job", nargs="?", choices=[pulses.BEAT, *pulses.WORKERS])

    def handle(self, *args: Any, job: str | None, **options: Any) -> None:
        faults = [f"{job} shows no life."] * (job in pulses.silent()) if job else faults_for_a_monitor()
        if faults:
            raise CommandError(" ".join(faults))
        self.say("ok")
