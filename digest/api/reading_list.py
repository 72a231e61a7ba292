"""A reader's papers: those that they have saved, liked or imported."""

from collections.abc import Sequence
from typing import Annotated, Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from digest.api import shapes
from digest.api.guards import NOTHING, READERS_PROBLEMS, ReaderRequest, ReaderToken
from digest.api.public import any_paper, stored_paper
from digest.api.shapes import Paged, PageNumber, RowId, paged
from digest.papers.models import Paper
from digest.papers.text import plain_line
from digest.reading_list.entries import AnyPaper, Entry, Row, entries_of, entry_for, is_outside_id, paper_of_button
from digest.reading_list.exporting import Format, exported
from digest.reading_list.listing import USUAL_KINDS, Filters, Kind, rows_of
from digest.reading_list.models import Saved
from digest.reading_list.saving import Kept, annotate, kept_among, reading_list, unsave_paper
from digest.reading_list.searching import MAX_SEARCH
from digest.web.limits import costly
from digest.web.pages import download

router = Router(auth=ReaderToken(), tags=["me"])


class ListFilters(Schema):
    q: str = Field("", max_length=MAX_SEARCH, description="Sought in the papers and in the notes on them.")
    kind: list[Kind] = Field([], description="Any of these. If none is given: saved, liked or imported.")
    is_read: bool | None = None
    has_note: bool = False
    collection: RowId | None = None


@router.get("/papers", response={200: Paged[shapes.EntryOut], **READERS_PROBLEMS})
def my_papers(request: ReaderRequest, asked: Query[ListFilters], page: PageNumber = 1) -> dict[str, Any]:
    """The reader's saved, liked and imported papers as one list, newest first."""
    with costly(request, "search" if asked.q else "page"):
        rows = rows_of(request.auth.pk, _filters(request, asked))

    def shape(own: Sequence[Row]) -> list[dict[str, Any]]:
        return _shown(request, entries_of(own))

    return paged(rows, page, shape)


@router.get("/export", response={200: str, **READERS_PROBLEMS})
def export(request: ReaderRequest, asked: Query[ListFilters], format: Format = "bib") -> HttpResponse:
    """The same list or a collection, whole and with its notes, as a file of BibTeX, RIS or Markdown."""
    filters = _filters(request, asked)
    title = filters.collection.name if filters.collection else "Reading list"
    with costly(request, "export"):
        return download(*exported(rows_of(request.auth.pk, filters), format, title))


@router.put("/papers/{path:paper_id}", response={200: shapes.EntryOut, **READERS_PROBLEMS})
def change_paper(request: ReaderRequest, paper_id: str, wanted: shapes.SavedIn) -> dict[str, Any]:
    """Save any paper, mark it read or change its note, even one that this site does not hold."""
    paper = paper_meant(request, paper_id, may_look_up=True)
    annotate(request.auth.pk, paper, wanted.is_read, wanted.note)
    return _shown(request, [entry_for(request.auth.pk, paper)])[0]


@router.get("/reading-list", response={200: Paged[shapes.SavedOut], **READERS_PROBLEMS})
def saved(request: ReaderRequest, is_read: bool | None = None, page: PageNumber = 1) -> dict[str, Any]:
    """The saved papers that this site holds. /me/papers has the others too."""
    own = reading_list(request.auth.pk)
    return paged(own if is_read is None else own.filter(is_read=is_read, is_unmarked=False), page)


@router.put("/reading-list/{path:paper_id}", response={200: shapes.SavedOut, **READERS_PROBLEMS})
def save(request: ReaderRequest, paper_id: str, wanted: shapes.SavedIn) -> Saved:
    """Save a paper, mark it read or change its note. The ranker learns nothing from it."""
    return annotate(request.auth.pk, any_paper(request, paper_id), wanted.is_read, wanted.note)


@router.delete("/reading-list/{path:paper_id}", response=NOTHING)
def unsave(
    request: ReaderRequest,
    paper_id: str,
    from_collections: Annotated[bool, Query(False, description="Without it, a collected paper is refused.")] = False,
) -> Status[None]:
    """Unsave any paper of /me/papers, with its note. A like stays."""
    unsave_paper(request.auth.pk, paper_meant(request, paper_id), None, None if from_collections else ())
    return Status(204, None)


def paper_meant(request: ReaderRequest, paper_id: str, may_look_up: bool = False) -> AnyPaper:
    """The paper with this id, which may be one that /me/papers gave to a paper from outside."""
    if not is_outside_id(paper_id):
        return any_paper(request, paper_id) if may_look_up else stored_paper(paper_id)
    if paper := paper_of_button(request.auth.pk, paper_id):
        return paper
    raise Http404


def _filters(request: ReaderRequest, asked: ListFilters) -> Filters:
    collection = get_object_or_404(request.auth.collections, pk=asked.collection) if asked.collection else None
    return Filters(frozenset(asked.kind) or USUAL_KINDS, asked.is_read, asked.has_note, collection, plain_line(asked.q))


def _shown(request: ReaderRequest, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    kept = kept_among(request.auth.pk, [entry.paper for entry in entries])
    return [_entry_out(entry, kept.get(entry.paper.pk, Kept(""))) for entry in entries]


def _entry_out(entry: Entry, kept: Kept) -> dict[str, Any]:
    paper, vote, saved = entry.paper, entry.vote, entry.saved
    if isinstance(paper, Paper):
        known = {"id": paper.key, "paper": paper, "year": paper.published.year}
    else:
        known = {"id": paper.pk, "paper": None, "year": paper.year}
    return known | {
        **{name: getattr(paper, name) for name in ("title", "authors", "venue", "url")},
        "liked": vote.liked if vote else None,
        "is_imported": entry.is_imported,
        "saved_at": saved.saved_at if saved else None,
        "is_read": saved.is_read if saved and not saved.is_unmarked else None,
        "note": entry.note,
        "collections": list(kept.collections),
    }
