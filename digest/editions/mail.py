"""An edition as a letter."""

from collections.abc import Iterator, Sequence

from django.conf import settings

from accounts.tokens import Purpose, make_token
from digest.editions.archive import picks_of, web_copy_token
from digest.editions.models import Pick
from digest.editions.sections import sections_of
from digest.editions.votes import vote_path
from digest.outbox.letters import Letter, unsubscribe_link
from digest.outbox.models import Delivery
from digest.papers.summaries import SUMMARY_LENGTH, summarise
from digest.papers.text import shorten
from digest.rendering.environment import counted, render, site_link

SUBJECT_TITLE_LENGTH = 90
# The whole message as sent. Gmail clips at about 102 kB, and a relay may encode it again.
MAX_BYTES = 80_000
SHORTER_SUMMARIES = (260, 180)


def write_digest(delivery: Delivery) -> Letter:
    picks = picks_of(delivery.edition)
    letters = (_write(delivery, picks, shown, length) for shown, length in _ever_smaller(len(picks)))
    return next(letter for letter in letters if letter.encoded_size < MAX_BYTES)


def _ever_smaller(count: int) -> Iterator[tuple[int, int]]:
    """How many papers to show and how long a summary may be. Papers go last, and stay in the web copy."""
    for length in (SUMMARY_LENGTH, *SHORTER_SUMMARIES):
        yield count, length
    for shown in reversed(range(count)):
        yield shown, SHORTER_SUMMARIES[-1]


def _write(delivery: Delivery, picks: Sequence[Pick], shown: int, summary_length: int) -> Letter:
    edition, reader = delivery.edition, delivery.subscriber
    subject, token = _subject(picks, edition.is_welcome), make_token(Purpose.VOTE, edition.pk)
    context = {
        "subject": subject,
        "heading": "Your first digest" if edition.is_welcome else f"Your {reader.frequency} digest",
        "day": edition.created_at.astimezone(reader.schedule.zone).date(),
        "picks": picks,
        "sections": sections_of(picks[:shown]),
        "left_out": len(picks) - shown,
        "summary_of": lambda paper: summarise(paper.abstract, summary_length),
        "vote_link": lambda pick, choice: settings.SITE_URL + vote_path(token, pick, choice),
        "has_samples": any(pick.paper.is_sample for pick in picks),
        "schedule": reader.schedule,
        "web_copy_link": site_link("edition", web_copy_token(edition)),
        "unsubscribe_link": unsubscribe_link(reader.pk),
        "postal_address": settings.POSTAL_ADDRESS[:1_000],
    }
    return Letter(subject, render("email/digest.txt", **context), render("email/digest.html", **context))


def _subject(picks: Sequence[Pick], is_welcome: bool) -> str:
    if not picks:
        return "Welcome to Inbox Papers"
    others = f" (and {counted(len(picks) - 1, 'more paper')})" if len(picks) > 1 else ""
    return f"{'Welcome: ' if is_welcome else ''}{shorten(picks[0].paper.title, SUBJECT_TITLE_LENGTH)}{others}"
