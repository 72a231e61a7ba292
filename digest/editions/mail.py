"""An edition as a letter."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from django.conf import settings

from accounts.models import Subscriber
from accounts.tokens import Purpose, make_token
from digest.coverage.gaps import Sources, describe_gaps, is_left_to_ask
from digest.coverage.reach import branches_of_built_in_sources
from digest.coverage.welcomes import standing_gaps
from digest.editions.cards import Card, Facts, Form, card_of, credits_for, facts_of
from digest.editions.last_check import picks_to_send
from digest.editions.links import ask_link, votes_path, web_copy_token
from digest.editions.pins_and_notes import settle_notes
from digest.editions.section_kind import RowNames
from digest.editions.sections import (
    BEST,
    MatchCount,
    Overview,
    best_first,
    by_cards,
    counts_of,
    overview_of,
    sections_of,
)
from digest.labs.meetings import Meeting, next_meetings
from digest.outbox.letters import Letter, unsubscribe_link
from digest.outbox.models import Delivery
from digest.outbox.sender import NothingLeftError, Write
from digest.papers.summaries import SUMMARY_LENGTH
from digest.papers.text import shorten
from digest.rendering.jinja import render
from digest.rendering.links import path_of, token_link
from digest.rendering.wording import counted
from digest.told.models import Edition, Pick

SUBJECT_TITLE_LENGTH = 90
# The whole message as sent. Gmail clips at about 102 kB, and a relay may encode it again.
MAX_BYTES = 80_000
# No more could fit.
MOST_SHOWN = 70
_CHOSEN_BY_HAND = (Pick.Reason.EDITOR, Pick.Reason.LAB)
# How many interests the opening names, with matches and without. The web copy names them all.
MOST_MATCHED = 30
MOST_UNMATCHED = 6


def digest_writer(batch: Sequence[Delivery]) -> Write:
    """A function that writes the letter for any delivery in the batch.

    It takes the same few queries, however large the batch.
    """
    rows = Edition.objects.filter(delivery__in=batch).select_related("note")
    editions = {edition.delivery_id: edition for edition in rows}
    readers = [delivery.subscriber for delivery in batch]
    names = RowNames([reader.pk for reader in readers])
    picks = picks_to_send(batch, names)
    settle_notes(editions.values(), readers)
    facts = facts_of({pick.paper_id for own in picks.values() for pick in own})
    meetings = next_meetings(readers)
    # Journals' papers are not asked here, since judging them takes the model.
    gaps = standing_gaps(editions.values(), names.name_of, branches_of_built_in_sources)
    sources = Sources.now() if gaps else None

    def write(delivery: Delivery) -> Letter:
        edition, reader = editions[delivery.pk], delivery.subscriber
        if not (picks[delivery.pk] or edition.is_welcome):
            raise NothingLeftError
        counts = counts_of(edition, names)
        not_covered = describe_gaps(gaps[edition.pk], sources) if edition.pk in gaps else ""
        may_ask = is_left_to_ask(gaps.get(edition.pk, []))
        has_lab, own_meetings = reader.pk in meetings, meetings.get(reader.pk, ())
        return letter_of(
            reader, edition, picks[delivery.pk], facts, counts, has_lab, not_covered, may_ask, own_meetings
        )

    return write


def letter_of(
    reader: Subscriber,
    edition: Edition,
    picks: Sequence[Pick],
    facts: Mapping[int, Facts],
    counts: Sequence[MatchCount] = (),
    has_lab: bool = False,
    not_covered: str = "",
    may_ask: bool = False,
    meetings: Sequence[Meeting] = (),
) -> Letter:
    """`picks` are worded, one for each position and in their order. `not_covered` describes a welcome's gaps."""
    with_cards, others = by_cards(picks)
    token = web_copy_token(edition)
    votes_link = settings.SITE_URL + votes_path(make_token(Purpose.VOTE, edition.pk))
    kept_longest = with_cards[:BEST] + sorted(with_cards[BEST:], key=lambda pick: pick.reason not in _CHOSEN_BY_HAND)
    best_form = Form.COMPACT if reader.is_compact else Form.FULL
    for count, other_form in _ever_smaller(len(with_cards), reader.is_compact):
        shown = kept_longest[:count]
        cards = [
            card_of(facts[pick.paper_id], SUMMARY_LENGTH, best_form if place < BEST else other_form)
            for place, pick in enumerate(shown)
        ]
        # Each paper's card, reason and vote link. Worked out here once, where the two templates would do it twice.
        entries = {
            pick.position: (card, pick.wording.on_card(reader.is_compact), f"{votes_link}/{pick.position}")
            for pick, card in zip(shown, cards, strict=True)
        }
        overview = overview_of(edition, reader, counts, shown, token)
        sections = sections_of([*shown, *others], counts, token)
        subject = _subject(cards, len(with_cards), others, edition.is_welcome)
        context = {
            "subject": subject,
            "edition": edition,
            "day": edition.created_at.astimezone(reader.schedule.zone).date(),
            "overview": overview,
            **_opening(overview, cards),
            **credits_for(cards),
            "sections": sections if reader.is_compact else best_first(sections),
            "cards": cards,
            "entries": entries,
            "others": others,
            "size": len(with_cards),
            "left_out": len(with_cards) - count,
            "has_lab": has_lab,
            "meetings": meetings,
            "not_covered": not_covered,
            "ask_link": may_ask and ask_link(edition),
            "site": settings.SITE_URL,
            **_own_pages(settings.SITE_URL),
            "schedule": str(reader.schedule),
            "web_copy_link": token_link("edition", token),
            "unsubscribe_link": unsubscribe_link(reader.pk),
            "postal_address": settings.POSTAL_ADDRESS[:1_000],
        }
        letter = Letter(subject, render("email/digest.txt", **context), render("email/digest.html", **context))
        if letter.encoded_size < MAX_BYTES:
            break
    return letter


def _ever_smaller(count: int, is_compact: bool) -> Iterator[tuple[int, Form]]:
    """Ever smaller sizes for a letter: how many papers to show, and the form of those after the best.

    Papers go last, and stay in the web copy.
    """
    most = min(count, MOST_SHOWN)
    if not is_compact:
        yield most, Form.SHORT
    for shown in range(most, 0, -1) or [0]:
        yield shown, Form.COMPACT


def _opening(overview: Overview, cards: Sequence[Card]) -> dict[str, object]:
    return {
        "matched": overview.matched[:MOST_MATCHED],
        "unmatched": overview.unmatched[:MOST_UNMATCHED],
        "unnamed": len(overview.matched[MOST_MATCHED:]) + len(overview.unmatched[MOST_UNMATCHED:]),
        "has_samples": any(card.is_sample for card in cards),
    }


@lru_cache(maxsize=1)
def _own_pages(site: str) -> dict[str, str]:
    """The links to the reader's own pages, by their names in the templates.

    They are cached: they are the same in every digest, and a call from a template is slow.
    """
    routes = {
        "following_link": "my-following",
        "settings_link": "my-settings",
        "why_link": "why",
        "pause_link": "my-account",
    }
    return {name: site + path_of(route) for name, route in routes.items()}


def _subject(cards: Sequence[Card], size: int, others: Sequence[Pick], is_welcome: bool) -> str:
    if cards:
        more = f" (and {counted(size - 1, 'more paper')})" if size > 1 else ""
        return f"{'Welcome: ' if is_welcome else ''}{shorten(cards[0].title, SUBJECT_TITLE_LENGTH)}{more}"
    if others:
        return f"{others[0].why}: {shorten(others[0].because_of, SUBJECT_TITLE_LENGTH)}"
    return f"Welcome to {settings.SITE_NAME}"
