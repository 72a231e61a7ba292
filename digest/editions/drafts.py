"""A digest for the operator to look at. Nothing is stored, and its links act for nobody."""

from dataclasses import replace

from django.utils import timezone

from accounts.models import Subscriber, Topic
from digest.editions.cards import facts_of
from digest.editions.due import Round
from digest.editions.editorial import add_pins, notes_for
from digest.editions.mail import write_digest
from digest.editions.models import Edition, Pick
from digest.editions.now import can_pick, preview
from digest.outbox.letters import Letter

# No row has this id.
NOBODY = 0
TEST_TOPICS = 2


def next_picks(reader: Subscriber) -> list[Pick] | None:
    """What they would get if they were due now; None while the papers or the model are not ready."""
    if not can_pick():
        return None
    from digest.editions.picking import pick_for  # It imports torch.

    picks = pick_for([reader], Round(timezone.now()).first_days([reader]))
    add_pins([reader], picks)
    return picks[reader.pk]


def write_draft(reader: Subscriber, picks: list[Pick]) -> Letter:
    schedule = {name: getattr(reader, name) for name in ("frequency", "weekday", "hour", "timezone")}
    edition = Edition(pk=NOBODY, is_welcome=bool(reader.welcome_due_at), note=notes_for([reader]).get(reader.pk))
    return write_digest(Subscriber(pk=NOBODY, **schedule), edition, picks, facts_of([pick.paper_id for pick in picks]))


def write_test(address: str) -> Letter:
    """That subscriber's next digest or, for anyone else, one on the first topics."""
    if reader := Subscriber.objects.filter(email=address).first():
        picks = next_picks(reader)
    else:
        reader = Subscriber(pk=NOBODY)
        picks = preview(reader, list(Topic.objects.all()[:TEST_TOPICS]))
        add_pins([reader], {NOBODY: picks or []})
    if not picks:
        return Letter("Test: Inbox Papers", "Mail from your site arrives. There are no papers to show in it just now.")
    letter = write_draft(reader, picks)
    return replace(letter, subject=f"Test: {letter.subject}")
