"""A digest for the operator to look at. Nothing is stored, and its links act for nobody."""

from dataclasses import replace

from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.cards import facts_of
from digest.editions.contents import Contents, contents_for
from digest.editions.due import Round
from digest.editions.follow_ups import update_of
from digest.editions.mail import write_digest
from digest.editions.models import Edition
from digest.editions.picking import Picked, preview
from digest.editions.pins_and_notes import add_pins, current_note
from digest.outbox.letters import Letter
from digest.papers.configured_sources import offered_topics
from digest.recommend.pool_cache import can_recommend

# No row has this id.
NOBODY = 0
TEST_TOPICS = 2


def next_contents(reader: Subscriber) -> Contents | None:
    """What the reader would get if they were due now; None while the papers or the model are not ready."""
    return contents_for(Round(timezone.now()), [reader])[reader.pk] if can_recommend() else None


def write_draft(reader: Subscriber, contents: Contents) -> Letter:
    choices = {name: getattr(reader, name) for name in ("frequency", "weekday", "hour", "timezone", "is_compact")}
    edition = Edition(
        pk=NOBODY, is_welcome=bool(reader.welcome_due_at), note=contents.note, match_counts=contents.match_counts
    )
    facts = facts_of([pick.paper_id for pick in contents.picks])
    updates = list(map(update_of, contents.follow_ups))
    return write_digest(Subscriber(pk=NOBODY, **choices), edition, contents.picks, facts, updates)


def write_test(address: str) -> Letter:
    """A test letter for the address: that subscriber's next digest or, for anyone else, one on the first topics."""
    if reader := Subscriber.objects.filter(email=address).first():
        contents = next_contents(reader)
    else:
        reader = Subscriber(pk=NOBODY)
        picks = preview(reader, list(offered_topics()[:TEST_TOPICS])) or Picked()
        contents = Contents(picks, [], current_note(), match_counts=picks.match_counts)
        add_pins([reader], {NOBODY: contents.picks})
    if not (contents and contents.is_worth_sending):
        return Letter("Test: Inbox Papers", "Mail from your site arrives. There are no papers to show in it just now.")
    letter = write_draft(reader, contents)
    return replace(letter, subject=f"Test: {letter.subject}")
