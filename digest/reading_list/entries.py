"""A paper of a reader's list, whether or not the catalogue has it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.db.models import Prefetch, QuerySet

from digest.feedback.models import Vote
from digest.library.models import Item
from digest.papers.identity import paper_numbered
from digest.papers.models import Paper
from digest.ranking.documents import Document
from digest.reading_list.models import Saved
from digest.sources.identifiers import address_of

# What pages and the API know a paper by that the catalogue lacks: its like, or its saved copy if the like is gone.
OUTSIDE_ID = r"(?:like|copy)-[0-9]{1,18}"


@dataclass(frozen=True)
class OutsidePaper:
    """A paper that the catalogue lacks. It has those names of `Paper` that a card's buttons use."""

    pk: str
    title: str
    abstract: str
    categories: Sequence[str]
    authors: Sequence[str] = ()
    year: int | None = None
    venue: str = ""
    key: str = ""
    vote: Vote | None = None
    # Only for one that has no vote to find its saved row by.
    saved_id: int | None = None

    @property
    def marked_title(self) -> str:
        return self.title

    @property
    def url(self) -> str:
        return address_of(self.key)

    @property
    def document(self) -> Document:
        return Document(self.title, self.abstract, self.categories, self.authors)


AnyPaper = Paper | OutsidePaper


class Row(NamedTuple):
    """An entry before it is loaded. It has at least one of the two."""

    vote_id: int | None
    saved_id: int | None


@dataclass(frozen=True)
class Entry:
    paper: AnyPaper
    vote: Vote | None
    saved: Saved | None

    @property
    def note(self) -> str:
        return self.saved.note if self.saved else ""

    @property
    def is_imported(self) -> bool:
        return bool(self.vote and (self.vote.is_imported or self.vote.item))


def entries_of(rows: Sequence[Row]) -> list[Entry]:
    """The entries, in order, but for those that have just been removed. It takes a fixed number of queries."""
    votes = _votes().in_bulk([row.vote_id for row in rows if row.vote_id])
    saves = _saves().in_bulk([row.saved_id for row in rows if row.saved_id])
    pairs = [(votes.get(row.vote_id), saves.get(row.saved_id)) for row in rows]
    return [Entry(_paper_of(vote, saved), vote, saved) for vote, saved in pairs if vote or saved]


def entry_for(reader_id: int, paper: AnyPaper) -> Entry:
    return Entry(paper, votes_of_paper(reader_id, paper).first(), saved_rows(reader_id, paper).first())


def votes_of_paper(reader_id: int, paper: AnyPaper) -> QuerySet[Vote]:
    """The reader's vote on the paper, if they have one."""
    own = Vote.objects.filter(subscriber_id=reader_id)
    return own.filter(paper=paper) if isinstance(paper, Paper) else own.filter(pk=paper.vote.pk if paper.vote else 0)


def saved_rows(reader_id: int, paper: AnyPaper) -> QuerySet[Saved]:
    """The reader's saved row for the paper, if they have one."""
    own = Saved.objects.filter(subscriber_id=reader_id)
    if isinstance(paper, Paper):
        return own.filter(paper=paper)
    return own.filter(copy__vote=paper.vote) if paper.vote else own.filter(pk=paper.saved_id or 0)


def is_outside_id(text: str) -> bool:
    return bool(re.fullmatch(OUTSIDE_ID, text))


def paper_of_button(reader_id: int, paper_id: int | str) -> AnyPaper | None:
    """The paper that a card's buttons name. One that was outside may have entered the catalogue since."""
    text = str(paper_id)
    if not is_outside_id(text):
        return paper_numbered(int(text)) if re.fullmatch("[0-9]{1,18}", text) else None
    kind, _, number = text.partition("-")
    vote = saved = None
    if kind == "like":
        vote = _votes().filter(subscriber_id=reader_id, pk=int(number)).first()
    elif saved := _saves().filter(subscriber_id=reader_id, pk=int(number)).first():
        vote = None if saved.paper else _votes().filter(pk=saved.copy.vote_id or 0).first()
    if not (vote or saved):
        return None
    paper = _paper_of(vote, saved)
    return replace(paper, pk=text) if isinstance(paper, OutsidePaper) else paper_numbered(paper.pk)


def _votes() -> QuerySet[Vote]:
    items = Prefetch("items", Item.objects.defer("title", "abstract"))
    return Vote.objects.select_related("paper").prefetch_related(items).defer("vector", "paper__vector")


def _saves() -> QuerySet[Saved]:
    return Saved.objects.select_related("paper", "copy").defer("paper__vector", "copy__vector")


def _paper_of(vote: Vote | None, saved: Saved | None) -> AnyPaper:
    if paper := (saved and saved.paper) or (vote and vote.paper):
        return paper
    if vote:
        outside = OutsidePaper(f"like-{vote.pk}", vote.title, vote.abstract, vote.categories, vote=vote)
    else:
        assert saved
        copy = saved.copy
        outside = OutsidePaper(f"copy-{saved.pk}", copy.title, copy.abstract, copy.categories, saved_id=saved.pk)
    if cited := (vote and vote.item) or (saved and saved.copy):
        return replace(outside, authors=cited.authors, year=cited.year, venue=cited.venue, key=cited.key)
    return outside
