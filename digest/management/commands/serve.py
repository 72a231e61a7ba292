from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from digest.jobs.first_start import welcome_lines
from digest.jobs.single_process import listen, serve, whole_schedule
from digest.management.base import ProductCommand
from digest.papers.configured_sources import sources_in_settings
from digest.plumbing.schema import migrate


class Command(ProductCommand):
    help = "Migrate, then run the site and the schedule."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, help="default: the port of an http SITE_URL, or 8000")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")

    def handle(self, *args: Any, host: str, port: int | None, **options: Any) -> None:
        sources_in_settings()
        listener = listen(host, port)
        migrate()
        self.say("\n".join(welcome_lines()))
        if settings.REDIS_URL:
            self.say("REDIS_URL is set, so fetching, ranking and mail are left to Celery's workers and beat.")
        serve(listener, [] if settings.REDIS_URL else whole_schedule())
