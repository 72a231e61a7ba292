"""The actions on selected subscribers. Each says how many it affects, asks first, and leaves a history."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from accounts import states
from accounts.models import Subscriber
from digest.dashboard.pages import ask_first
from digest.dashboard.shown_rows import ids_of, only_shown, seal_ids
from digest.membership import by_the_operator
from digest.outbox.bounces import undoing
from digest.rendering.wording import counted

People = QuerySet[Subscriber]


@dataclass(frozen=True)
class Action:
    verb: str
    past: str
    explanation: str
    applies_to: Callable[[People], People]
    act: Callable[[People], None]

    def offered_as(self, name: str, description: str) -> Any:
        """This as an entry in the admin's list of actions."""

        def action(_: object, request: HttpRequest, selected: People) -> HttpResponse | None:
            return self.run(request, selected)

        action.__name__ = name
        return admin.action(action, description=description, permissions=["change"])

    def run(self, request: HttpRequest, selected: People) -> HttpResponse | None:
        people = only_shown(request, self.applies_to(selected), "person", "people")
        ids = ids_of(people)
        how_many = counted(len(ids), "person", "people")
        if "agreed" not in request.POST:
            left_out = selected.count() - len(ids)
            paragraphs = [self.explanation, f"{left_out:,} of those selected are left as they are." if left_out else ""]
            words = f"{self.verb} {how_many}"
            return ask_first(request, f"{words}?", paragraphs, words if ids else "", was=seal_ids(people=ids))
        assert request.user.pk
        with transaction.atomic():
            LogEntry.objects.log_actions(request.user.pk, people, CHANGE, f"{self.past.capitalize()}.")
            self.act(people)
        messages.success(request, f"{how_many} {self.past}.")
        return None


UNSUBSCRIBE = Action(
    "Unsubscribe",
    "unsubscribed",
    "They get no more digests, and keep their choices. On a private site they also lose their access. "
    "The action “Undo unsubscribing by staff” brings them back.",
    by_the_operator.subscribed_among,
    by_the_operator.unsubscribe_all,
)
RESTORE = Action(
    "Restore",
    "restored",
    "Those whom staff unsubscribed are put back as they were. Anyone who left by themselves stays unsubscribed.",
    by_the_operator.removed_among,
    by_the_operator.restore_all,
)
UNDO_BOUNCE = Action(
    "Bring back",
    "brought back",
    "Those whose mail bounced are put back as they were, and what was refused is sent again if it is still of use. "
    "Anyone who has unsubscribed or complained, or was imported as bounced, stays out.",
    undoing.bounced_among,
    undoing.bring_back,
)
END_PAUSE = Action(
    "Resume digests for",
    "resumed",
    "Each paused person gets digests again from their next usual day, even if they had chosen a later one.",
    lambda people: people.filter(state=Subscriber.State.PAUSED),
    states.end_pauses,
)
INVITE = Action(
    "Invite",
    "invited",
    "Each pending person gets a mail with a link to confirm, unless they were invited in the last seven days.",
    by_the_operator.invitable_among,
    by_the_operator.invite_all,
)
CONFIRM = Action(
    "Subscribe",
    "subscribed",
    "Each pending person gets digests without confirming. Do this only if they have agreed to get them.",
    by_the_operator.pending_among,
    by_the_operator.confirm_all,
)
