from typing import Any

from django.core.management.base import CommandError, CommandParser

from digest.jobs import heartbeats
from digest.jobs.monitoring.stopped_work import faults_for_a_monitor
from digest.management.base import ProductCommand


class Command(ProductCommand):
    help = "Fail when /healthz does or, given a job, when it has shown no life for two minutes."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("job", nargs="?", choices=[heartbeats.BEAT, *heartbeats.WORKERS])

    def handle(self, *args: Any, job: str | None, **options: Any) -> None:
        if job in heartbeats.silent():
            raise CommandError(f"{job} shows no life.")
        if not job and (faults := faults_for_a_monitor()):
            raise CommandError(" ".join(faults))
        self.say("ok")
