"""A digest for the operator to look at. Nothing is stored, and its links act for nobody."""

from dataclasses import replace

from django.conf import settings
from django.utils import timezone

from accounts.models import Subscriber
from digest.coverage.gaps import describe_gaps
from digest.editions.cards import facts_of
from digest.editions.contents import Contents, contents_for, contents_of, offers_to
from digest.editions.due import Round
from digest.editions.mail import letter_of
from digest.editions.picking import Picked, preview
from digest.editions.pins_and_notes import current_note
from digest.editions.section_kinds.pins import PINS
from digest.editions.storing import unsaved_edition
from digest.editions.wording import complete_cards, one_for_each_position, worded
from digest.outbox.letters import Letter
from digest.papers.configured_sources import offered_topics
from digest.recommend.pool_cache import can_recommend
from digest.told.window import Window, a_week_ago

# No row has this id.
NOBODY = 0
TEST_TOPICS = 2


def next_contents(reader: Subscriber) -> Contents | None:
    """What the reader would get if they were due now; None while the papers or the model are not ready."""
    return contents_for(Round(timezone.now()), [reader])[reader.pk] if can_recommend() else None


def write_draft(reader: Subscriber, contents: Contents) -> Letter:
    choices = {name: getattr(reader, name) for name in ("frequency", "weekday", "hour", "timezone", "is_compact")}
    edition = unsaved_edition(reader, contents)
    edition.pk = NOBODY
    picks = [*contents.picks, *contents.follow_ups]
    ranked = [pick for pick in picks if "wording" in vars(pick)]
    worded(pick for pick in picks if "wording" not in vars(pick))
    for pick in ranked:
        pick.reader_id = reader.pk
    complete_cards(ranked)
    facts = facts_of([pick.paper_id for pick in picks])
    not_covered = describe_gaps(list(contents.gaps.values())) if contents.gaps else ""
    nobody = Subscriber(pk=NOBODY, **choices)
    return letter_of(
        nobody, edition, one_for_each_position(picks), facts, contents.match_counts, not_covered=not_covered
    )


def write_test(address: str) -> Letter:
    """A test letter for the address: that subscriber's next digest or, for anyone else, one on the first topics."""
    if reader := Subscriber.objects.filter(email=address).first():
        contents = next_contents(reader)
    else:
        reader = Subscriber(pk=NOBODY)
        picks = preview(reader, list(offered_topics()[:TEST_TOPICS])) or Picked()
        pins = offers_to([reader], timezone.now(), [PINS])[NOBODY]
        contents = contents_of(picks, pins, current_note(), Window(a_week_ago()))
    if not (contents and contents.is_worth_sending):
        text = "Mail from your site arrives. There are no papers to show in it just now."
        return Letter(f"Test: {settings.SITE_NAME}", text)
    letter = write_draft(reader, contents)
    return replace(letter, subject=f"Test: {letter.subject}")
