"""A paper as a digest shows it, rendered once for all the readers who get it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.db.models import TextField
from django.db.models.functions import Cast

from digest.papers.models import Paper
from digest.papers.summaries import summarise
from digest.rendering.jinja import macros_of

# More than a week of arXiv, in about 30 MB.
CARDS_KEPT = 6_000
_SHOWN = (
    "key",
    "title",
    "abstract",
    "organisation",
    "is_sample",
    "featured_on",
    "upvotes",
    "comments",
    "code_url",
    "link",
    "standing",
    "venue",
    "doi",
    "is_withdrawn",
)

# All that a card is made from. It is the card's key too, so a paper that changes gets a new card.
Facts = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Card:
    title: str
    summary: str
    is_sample: bool
    html_above: str
    html_below: str
    text_above: str
    text_below: str


def facts_of(paper_ids: Iterable[int]) -> dict[int, Facts]:
    rows = Paper.objects.filter(pk__in=paper_ids).values_list("pk", Cast("authors", TextField()), *_SHOWN)
    return {row[0]: (settings.SITE_URL, *row[1:]) for row in rows}


@lru_cache(maxsize=CARDS_KEPT)
def card_of(facts: Facts, summary_length: int) -> Card:
    _, authors, *shown = facts
    paper = Paper(authors=json.loads(authors), **dict(zip(_SHOWN, shown, strict=True)))
    summary = summarise(paper.abstract, summary_length)
    html = macros_of("email/card.html")
    text = macros_of("email/card.txt")
    return Card(
        paper.marked_title,
        summary,
        paper.is_sample,
        html.above_reason(paper, summary),
        html.below_reason(paper),
        text.above_reason(paper, summary),
        text.below_reason(paper),
    )
