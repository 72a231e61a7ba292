from typing import Any

from django.core.management.base import CommandError, CommandParser

from digest.editions.composing import compose_all
from digest.jobs.monitoring.alerts import ALERTING
from digest.jobs.progress_bars import embed_with_progress
from digest.jobs.sending_by_hand import send_now
from digest.jobs.upkeep import UPKEEP
from digest.jobs.workers import Runner
from digest.management.base import ProductCommand
from digest.outbox.bounces.imap_mailbox import READING_BOUNCES
from digest.papers.fetching import note_cut_off_fetches
from digest.plumbing.setbacks import retry_now


class Command(ProductCommand):
    help = "Compose the digests that are due and send all waiting mail."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--all",
            action="store_true",
            dest="everyone",
            help="make every active reader due now, unless already served within their interval",
        )

    def handle(self, *args: Any, everyone: bool, **options: Any) -> None:
        Runner(READING_BOUNCES).run()
        note_cut_off_fetches()
        # Whoever runs this may just have repaired what was put off.
        retry_now()
        try:
            embed_with_progress(only_recent=True)
            composed = compose_all(everyone)
            self.stdout.write(f"Digests: {composed}.")
        finally:  # Confirmations go out even when ranking cannot run.
            Runner(UPKEEP).run()
            Runner(ALERTING).run()
            send_now(self.say)
        if composed.put_off:
            raise CommandError("Some digests could not be composed. For the cause, run: inbox-papers status")
        if composed.waiting_because:
            raise CommandError(f"Digests wait because {composed.waiting_because}. Run fetch_papers, then this again.")
