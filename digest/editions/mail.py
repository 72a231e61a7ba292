"""An edition as a letter."""

import textwrap

from django.conf import settings

from accounts.tokens import Purpose, make_token
from digest.editions.models import Pick
from digest.outbox.letters import Letter, unsubscribe_link
from digest.outbox.models import Delivery
from digest.papers.text import summarise
from digest.rendering.environment import counted, render, site_link

SUBJECT_TITLE_LENGTH = 90


def write_digest(delivery: Delivery) -> Letter:
    edition, reader = delivery.edition, delivery.subscriber
    picks = list(edition.picks.select_related("paper").defer("paper__vector"))
    token = make_token(Purpose.VOTE, edition.pk)
    cards = [
        {
            "paper": pick.paper,
            "summary": summarise(pick.paper.abstract),
            "why": pick.why,
            "more_link": site_link("vote", token, pick.position, "more"),
            "less_link": site_link("vote", token, pick.position, "less"),
        }
        for pick in picks
    ]
    subject = _subject(picks, edition.is_welcome)
    context = {
        "subject": subject,
        "heading": "Your first digest" if edition.is_welcome else f"Your {reader.frequency} digest",
        "day": edition.created_at.astimezone(reader.schedule.zone).date(),
        "cards": cards,
        "has_samples": any(pick.paper.is_sample for pick in picks),
        "schedule": reader.schedule,
        "unsubscribe_link": unsubscribe_link(reader.pk),
        "postal_address": settings.POSTAL_ADDRESS,
    }
    return Letter(subject, render("email/digest.txt", **context), render("email/digest.html", **context))


def _subject(picks: list[Pick], is_welcome: bool) -> str:
    if not picks:
        return "Welcome to Inbox Papers"
    first_line, *rest = textwrap.wrap(picks[0].paper.title, SUBJECT_TITLE_LENGTH) or [""]
    others = f" (and {counted(len(picks) - 1, 'more paper')})" if len(picks) > 1 else ""
    return f"{'Welcome: ' if is_welcome else ''}{first_line}{'…' if rest else ''}{others}"
