"""A reader's collections, and which papers are in them."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Path, Router, Status
from ninja.errors import HttpError

from digest.api import shapes
from digest.api.guards import NOTHING, READERS_PROBLEMS, ReaderRequest, ReaderToken
from digest.api.reading_list import paper_meant
from digest.api.shapes import Paged, PageNumber, RowId, paged
from digest.following.deleting_collections import delete_collection
from digest.papers.text import plain_line
from digest.reading_list.collecting import by_name, collect, collection_named, rename, take_out, with_counts
from digest.reading_list.models import Collection

router = Router(auth=ReaderToken(), tags=["me"])
_ONE = {200: shapes.CollectionOut, **READERS_PROBLEMS}


@router.get("/collections", response={200: Paged[shapes.CollectionOut], **READERS_PROBLEMS})
def collections(request: ReaderRequest, page: PageNumber = 1) -> dict[str, Any]:
    """By name. /me/papers?collection=ID lists the papers of one."""
    return paged(by_name(with_counts(request.auth.collections.all())), page)


@router.post("/collections", response=_ONE)
def add_collection(request: ReaderRequest, wanted: shapes.CollectionIn) -> Collection:
    """Make a collection. If the reader has one of that name, whatever its case, that one is given."""
    return _own(request, collection_named(request.auth.pk, wanted.name).pk)


@router.patch("/collections/{collection_id}", response=_ONE)
def rename_collection(request: ReaderRequest, collection_id: Path[RowId], wanted: shapes.CollectionIn) -> Collection:
    rename(collection := _own(request, collection_id), wanted.name)
    return collection


@router.delete("/collections/{collection_id}", response=NOTHING)
def remove_collection(request: ReaderRequest, collection_id: Path[RowId]) -> Status[None]:
    """Its papers stay saved, with their notes. If it is followed, that row goes too."""
    delete_collection(_own(request, collection_id))
    return Status(204, None)


@router.post("/collections/{collection_id}/papers", response=_ONE)
def collect_papers(request: ReaderRequest, collection_id: Path[RowId], wanted: shapes.PapersIn) -> Collection:
    """Put all these papers in the collection, or none. That saves them, and the ranker learns nothing from it."""
    collection = _own(request, collection_id)
    papers = []
    for paper_id in wanted.paper_ids:
        try:
            # Only a lone id is looked up at its source, since each may take seconds.
            papers.append(paper_meant(request, paper_id, may_look_up=len(wanted.paper_ids) == 1))
        except Http404:
            raise HttpError(404, f"This site has no paper “{plain_line(paper_id)}”. Nothing is collected.") from None
    collect(request.auth.pk, papers, [collection.pk])
    return _own(request, collection_id)


@router.delete("/collections/{collection_id}/papers/{path:paper_id}", response=NOTHING)
def take_paper_out(request: ReaderRequest, collection_id: Path[RowId], paper_id: str) -> Status[None]:
    """The paper stays saved."""
    take_out(_own(request, collection_id), [paper_meant(request, paper_id)])
    return Status(204, None)


def _own(request: ReaderRequest, collection_id: int) -> Collection:
    return get_object_or_404(with_counts(request.auth.collections.all()), pk=collection_id)
