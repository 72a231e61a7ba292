from typing import Any

from django.core.management.base import CommandParser

from digest.management.base import ProductCommand
from digest.outbox import ledger, pausing
from digest.outbox.models import Delivery


class Command(ProductCommand):
    help = "Pause or resume sending, or decide on the messages that are in doubt or have failed."

    def add_arguments(self, parser: CommandParser) -> None:
        decisions = ["resend-unknown", "resend-failed", "accept-unknown", "accept-waiting"]
        decisions += ["dismiss-failed", "accept-bounces", "undo-bounces"]
        parser.add_argument("action", choices=["pause", "resume", *decisions])

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        verb, _, state = action.partition("-")
        if verb == "resend":
            self.say(f"{ledger.resend(Delivery.objects.filter(state=state)):,} queued again.")
        elif action == "accept-waiting":
            self.say(f"{ledger.count_waiting_as_sent():,} waiting digests and invitations counted as sent.")
        elif action == "dismiss-failed":
            self.say(f"{ledger.dismiss_failures():,} failures dismissed.")
        elif action == "accept-bounces":
            self.say(f"{pausing.settle_bounces(are_dead=True):,} marked as bounced.")
        elif action == "undo-bounces":
            self.say(f"{pausing.settle_bounces(are_dead=False):,} restored to the state that they had.")
        elif verb == "accept":
            self.say(f"{ledger.count_as_sent(Delivery.objects.all()):,} counted as sent.")
        else:
            (pausing.pause_until_resumed if verb == "pause" else pausing.resume)()
            pause = pausing.current()
            self.say(pausing.describe(pause) if pause else "Sending is on.")
