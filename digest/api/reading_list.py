"""A reader's saved papers."""

from typing import Any

from ninja import Router, Status

from digest.api import shapes
from digest.api.guards import NOTHING, READERS_PROBLEMS, ReaderRequest, ReaderToken
from digest.api.public import any_paper, stored_paper
from digest.api.shapes import Paged, PageNumber, paged
from digest.reading_list.models import Saved
from digest.reading_list.saving import annotate, reading_list, unsave_paper

router = Router(auth=ReaderToken(), tags=["me"])


@router.get("/reading-list", response={200: Paged[shapes.SavedOut], **READERS_PROBLEMS})
def saved(request: ReaderRequest, is_read: bool | None = None, page: PageNumber = 1) -> dict[str, Any]:
    own = reading_list(request.auth.pk)
    return paged(own if is_read is None else own.filter(is_read=is_read), page)


@router.put("/reading-list/{path:paper_id}", response={200: shapes.SavedOut, **READERS_PROBLEMS})
def save(request: ReaderRequest, paper_id: str, wanted: shapes.SavedIn) -> Saved:
    """Save a paper, mark it read or change its note. The ranker learns nothing from it."""
    return annotate(request.auth.pk, any_paper(request, paper_id), wanted.is_read, wanted.note)


@router.delete("/reading-list/{path:paper_id}", response=NOTHING)
def unsave(request: ReaderRequest, paper_id: str) -> Status[None]:
    unsave_paper(request.auth.pk, stored_paper(paper_id).pk)
    return Status(204, None)
