"""Saved, liked and imported papers as one list, with each paper once.

The list is put together when it is read. Votes teach the ranker and saved rows do not, so they stay two tables. A note
or a collection always hangs on a saved row.
"""

from collections.abc import Collection as Some
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from digest.feedback.models import Vote
from digest.library.models import Item
from digest.papers.pinned_and_hidden import hidden_ids
from digest.plumbing.long_lists import among_numbers
from digest.ranking.documents import Packed
from digest.reading_list.entries import Row
from digest.reading_list.models import Collection, Saved
from digest.reading_list.searching import read_search, saves_answering, votes_answering


class Kind(StrEnum):
    SAVED = "saved"
    # With a button.
    LIKED = "liked"
    IMPORTED = "imported"
    # These are on the list only when they are asked for.
    DISLIKED = "disliked"


USUAL_KINDS = frozenset({Kind.SAVED, Kind.LIKED, Kind.IMPORTED})


@dataclass(frozen=True)
class Filters:
    # A paper must be of one of the kinds, and pass all the rest.
    kinds: frozenset[Kind] = USUAL_KINDS
    is_read: bool | None = None
    has_note: bool = False
    collection: Collection | None = None
    search: str = ""

    @property
    def needs_saved(self) -> bool:
        return self.is_read is not None or self.has_note or self.collection is not None or self.kinds == {Kind.SAVED}


class Rows(Packed[Row]):
    """Each is made only if it is shown."""

    def __init__(self, timed: Iterable["_Timed"]) -> None:
        self._timed = sorted(timed, reverse=True)

    def __len__(self) -> int:
        return len(self._timed)

    def unpack(self, row: int) -> Row:
        _, vote_id, saved_id = self._timed[row]
        return Row(vote_id or None, saved_id or None)


def rows_of(reader_id: int, filters: Filters) -> Rows:
    """The reader's list, newest first. Raises ValidationError for a search that cannot be read.

    Among likes, a paper goes by the time of its like, so that noting it does not move it.
    """
    query = read_search(filters.search) if filters.search else None
    saves = _saves(reader_id, filters)
    time = _as_text("collected__added_at" if filters.collection else "saved_at")
    listed = list(saves.values_list(time, "pk", "paper", "copy__vote"))
    found = saves_answering(query, saves) if query else {pk for _, pk, _, _ in listed}
    if filters.needs_saved and Kind.SAVED in filters.kinds:
        return Rows((at, 0, pk) for at, pk, _, _ in listed if pk in found)
    votes = _votes(reader_id, filters.kinds)
    if query:
        # A saved paper goes by its saved row, which has the note.
        own = [(paper_id, vote_id) for _, pk, paper_id, vote_id in listed if pk in found]
        vote_ids = {vote_id for _, vote_id in own if vote_id} | votes_answering(query, votes)
        paper_ids = (paper_id for paper_id, _ in own if paper_id)
        votes = votes.filter(Q(pk__in=among_numbers(vote_ids)) | Q(paper__in=among_numbers(paper_ids)))
    return Rows(one for one in _with_votes(listed, votes, filters) if not one[2] or one[2] in found)


# A time, a saved row, its paper, and the like that it is a copy of.
_Save = tuple[str, int, int | None, int | None]
# The time, the vote and the saved row of a paper. 0 stands for none.
_Timed = tuple[str, int, int]


def _saves(reader_id: int, filters: Filters) -> QuerySet[Saved]:
    saves = Saved.objects.filter(subscriber_id=reader_id).exclude(paper__in=hidden_ids())
    if filters.is_read is not None:
        saves = saves.filter(is_read=filters.is_read, is_unmarked=False)
    if filters.has_note:
        saves = saves.exclude(note="")
    if filters.collection:
        saves = saves.filter(collected__collection=filters.collection)
    return saves


def _votes(reader_id: int, kinds: Some[Kind]) -> QuerySet[Vote]:
    wanted = Q(liked=False) if Kind.DISLIKED in kinds else Q(pk__in=[])
    if Kind.LIKED in kinds and Kind.IMPORTED in kinds:
        wanted |= Q(liked=True)
    elif Kind.LIKED in kinds:
        wanted |= Q(liked=True, is_imported=False)
    elif Kind.IMPORTED in kinds:
        in_uploads = Item.objects.filter(upload__subscriber=reader_id, label__isnull=False).values("label")
        wanted |= Q(liked=True) & (Q(is_imported=True) | Q(pk__in=in_uploads))
    return Vote.objects.filter(wanted, subscriber_id=reader_id).exclude(paper__in=hidden_ids())


def _with_votes(saves: list[_Save], votes: QuerySet[Vote], filters: Filters) -> list[_Timed]:
    of_paper = {paper_id: pk for _, pk, paper_id, _ in saves if paper_id}
    of_vote = {vote_id: pk for _, pk, _, vote_id in saves if vote_id}
    timed = [
        (at, pk, of_paper.get(paper_id) or of_vote.get(pk, 0))
        for at, pk, paper_id in votes.order_by("created_at").values_list(_as_text("created_at"), "pk", "paper")
    ]
    if filters.needs_saved:
        return [one for one in timed if one[2]]
    if Kind.SAVED in filters.kinds:
        paired = {saved_id for _, _, saved_id in timed}
        timed += [(at, 0, pk) for at, pk, _, _ in saves if pk not in paired]
    return timed


def _as_text(time: str) -> Cast:
    # It sorts the same, and making 35,000 datetimes would take longer than all the rest.
    return Cast(time, TextField())
