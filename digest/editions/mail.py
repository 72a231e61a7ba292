"""An edition as a letter."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from django.conf import settings

from accounts.models import Subscriber
from accounts.tokens import Purpose, make_token
from digest.editions.cards import Card, Facts, card_of, facts_of
from digest.editions.last_check import picks_to_send
from digest.editions.links import votes_path, web_copy_token
from digest.editions.pins_and_notes import settle_notes
from digest.editions.section_kind import RowNames
from digest.editions.sections import MatchCount, Section, best_of, by_cards, counts_of, overview_of, sections_of
from digest.labs.models import Member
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
SHORTER_SUMMARIES = (260, 180)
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
    in_labs = set(Member.objects.filter(subscriber__in=readers).values_list("subscriber", flat=True))

    def write(delivery: Delivery) -> Letter:
        edition, reader = editions[delivery.pk], delivery.subscriber
        if not (picks[delivery.pk] or edition.is_welcome):
            raise NothingLeftError
        return letter_of(reader, edition, picks[delivery.pk], facts, counts_of(edition, names), reader.pk in in_labs)

    return write


def letter_of(
    reader: Subscriber,
    edition: Edition,
    picks: Sequence[Pick],
    facts: Mapping[int, Facts],
    counts: Sequence[MatchCount] = (),
    has_lab: bool = False,
) -> Letter:
    """`picks` are worded, and there is one for each position."""
    with_cards, others = by_cards(picks)
    letters = (
        _write(
            reader,
            edition,
            with_cards,
            shown,
            {
                pick.paper_id: card_of(facts[pick.paper_id], length, reader.is_compact)
                for pick in with_cards[:MOST_SHOWN]
            },
            others,
            counts,
            has_lab,
        )
        for shown, length in _ever_smaller(len(with_cards))
    )
    return next(letter for letter in letters if letter.encoded_size < MAX_BYTES)


def _ever_smaller(count: int) -> Iterator[tuple[int, int]]:
    """Ever smaller sizes for a letter: how many papers to show, and how long a summary may be.

    Papers go last, and stay in the web copy.
    """
    for length in (SUMMARY_LENGTH, *SHORTER_SUMMARIES):
        yield min(count, MOST_SHOWN), length
    for shown in reversed(range(min(count, MOST_SHOWN))):
        yield shown, SHORTER_SUMMARIES[-1]


def _write(
    reader: Subscriber,
    edition: Edition,
    picks: Sequence[Pick],
    shown: int,
    cards: dict[int, Card],
    others: Sequence[Pick],
    counts: Sequence[MatchCount],
    has_lab: bool,
) -> Letter:
    top = cards[picks[0].paper_id] if picks else None
    schedule = reader.schedule
    subject = _subject(top, len(picks), edition.is_welcome) if top or not others else _subject_of(others[0])
    votes_link = settings.SITE_URL + votes_path(make_token(Purpose.VOTE, edition.pk))
    token = web_copy_token(edition)
    sections = sections_of([*picks[:shown], *others], counts, token)
    overview = overview_of(edition, reader, counts, picks[:shown], token)
    context = {
        "subject": subject,
        "heading": "Your first digest" if edition.is_welcome else f"Your {reader.frequency} digest",
        "day": edition.created_at.astimezone(schedule.zone).date(),
        "top": top,
        "others": others,
        "has_lab": has_lab,
        "note": edition.note.text if edition.note else "",
        "size": len(picks),
        "best": [cards[pick.paper_id] for pick in best_of(picks)],
        "matched": overview.matched[:MOST_MATCHED],
        "unmatched": overview.unmatched[:MOST_UNMATCHED],
        "unnamed": len(overview.matched[MOST_MATCHED:]) + len(overview.unmatched[MOST_UNMATCHED:]),
        "period": overview.period,
        "span": overview.span,
        "catch_up_path": overview.catch_up_path,
        "is_run_in": overview.is_run_in,
        "has_only_older": overview.has_only_older,
        "is_compact": reader.is_compact,
        "site": settings.SITE_URL,
        **_own_pages(settings.SITE_URL),
        "sections": [(section, _entries(section, cards, votes_link, reader.is_compact)) for section in sections],
        "left_out": len(picks) - shown,
        "has_samples": any(card.is_sample for card in cards.values()),
        "schedule": str(schedule),
        "web_copy_link": token_link("edition", token),
        "unsubscribe_link": unsubscribe_link(reader.pk),
        "postal_address": settings.POSTAL_ADDRESS[:1_000],
    }
    return Letter(subject, render("email/digest.txt", **context), render("email/digest.html", **context))


def _entries(
    section: Section, cards: Mapping[int, Card], votes_link: str, is_compact: bool
) -> list[tuple[Card, str, str]]:
    """Each paper's card, remark and vote link. Worked out here once, where the two templates would do it twice."""
    return [
        (
            cards[pick.paper_id],
            pick.wording.comment if is_compact else pick.wording.on_card,
            f"{votes_link}/{pick.position}",
        )
        for pick in section.picks
        if not section.template
    ]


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


def _subject_of(pick: Pick) -> str:
    """The subject of a digest that has no card."""
    return f"{pick.why}: {shorten(pick.wording.because_of, SUBJECT_TITLE_LENGTH)}"


def _subject(top: Card | None, size: int, is_welcome: bool) -> str:
    if top is None:
        return "Welcome to Inbox Papers"
    others = f" (and {counted(size - 1, 'more paper')})" if size > 1 else ""
    return f"{'Welcome: ' if is_welcome else ''}{shorten(top.title, SUBJECT_TITLE_LENGTH)}{others}"
