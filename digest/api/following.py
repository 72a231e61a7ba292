"""A reader's list, "Following", and the older routes for its watches."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Router, Schema, Status
from ninja.errors import HttpError

from digest.api import shapes
from digest.api.guards import NOTHING, READERS_PROBLEMS, ReaderRequest, ReaderToken
from digest.api.public import any_paper
from digest.api.shapes import Paged, PageNumber, RowId, paged
from digest.feedback.followed_list import row_with_key
from digest.feedback.models import Followed
from digest.following.editing import add_row, change_row, remove_row, remove_stored_row
from digest.following.matches import Matched, list_with_matches, rows_with_matches
from digest.following.pubmed_rows import readers_trial
from digest.following.typed_rows import unsaved_row, unsaved_watch
from digest.papers.catalogue import WEEK
from digest.papers.models import Paper
from digest.papers.pubmed_access import MOST_A_READERS_QUERY
from digest.recommend.more_like_these import Alike, CannotCompareError, more_like_these
from digest.watches.models import Watch
from digest.watches.watching import catches_of, set_same_day
from digest.web.limits import costly

router = Router(auth=ReaderToken(), tags=["me"])


class AlikeOut(Schema):
    paper: shapes.PaperOut
    most_like_title: str = Field(alias="most_like.title", description="Of the collected paper that it is most like.")
    most_like_id: str | None = Field(description="Null if that is not in the catalogue.")
    is_match: bool = Field(description="False for the less close papers that end a short list.")

    @staticmethod
    def resolve_most_like_id(alike: Alike) -> str | None:
        return alike.most_like.key if isinstance(alike.most_like, Paper) else None


@router.get("/following", response={200: Paged[shapes.FollowedOut], **READERS_PROBLEMS})
def following(request: ReaderRequest, page: PageNumber = 1) -> dict[str, Any]:
    """The rows of the reader's list. "Never show me" is the `mutes` of /me/interests."""
    with costly(request, "preview"):
        rows, _ = list_with_matches(request.auth, WEEK)
    return paged(list(map(_shown, rows)), page)


@router.post("/following", response={200: shapes.FollowedOut, **READERS_PROBLEMS})
def follow(request: ReaderRequest, wanted: shapes.FollowedIn) -> dict[str, Any]:
    """Add a row to the reader's list. One that is there already keeps the larger of the two amounts.

    For a collection, `text` is its name.
    """
    paper = any_paper(request, wanted.paper_id) if wanted.paper_id else None
    if wanted.kind == Followed.Kind.PUBMED:
        # First, so that waiting for PubMed holds no place for costly work.
        readers_trial(request.auth, wanted.text)
    with costly(request, "preview"):
        row = add_row(unsaved_row(request.auth, wanted.kind, wanted.text, wanted.amount, wanted.without, paper))
        return _shown(*rows_with_matches(request.auth, [row], WEEK))


@router.post("/pubmed-trial", response={200: shapes.QueryTrialOut, **READERS_PROBLEMS})
def try_pubmed_query(request: ReaderRequest, wanted: shapes.QueryIn) -> dict[str, Any]:
    """How PubMed reads a query, and how many papers it gives. Nothing is saved."""
    trial = readers_trial(request.auth, wanted.text)
    said = {name: getattr(trial, name) for name in ("query", "reading", "remarks", "papers_a_week")}
    return said | {"most_a_week": MOST_A_READERS_QUERY}


@router.patch("/following/{key}", response={200: shapes.FollowedOut, **READERS_PROBLEMS})
def change_followed(request: ReaderRequest, key: str, wanted: shapes.FollowedChange) -> dict[str, Any]:
    row = _row(request, key)
    with costly(request, "preview"):
        row = change_row(row, wanted.amount or row.amount, row.without if wanted.without is None else wanted.without)
        return _shown(*rows_with_matches(request.auth, [row], WEEK))


@router.delete("/following/{key}", response=NOTHING)
def unfollow(request: ReaderRequest, key: str) -> Status[None]:
    remove_row(_row(request, key))
    return Status(204, None)


@router.get("/collections/{collection_id}/more", response={200: Paged[AlikeOut], **READERS_PROBLEMS})
def more_like_a_collection(request: ReaderRequest, collection_id: Path[RowId], page: PageNumber = 1) -> dict[str, Any]:
    """The papers of the whole catalogue that are like the collection's, best first. 503 if that cannot be told now."""
    collection = get_object_or_404(request.auth.collections, pk=collection_id)
    try:
        with costly(request, "search"):
            return paged(more_like_these(collection).found, page)
    except CannotCompareError as error:
        raise HttpError(503, str(error)) from error


@router.get("/watches", response={200: Paged[shapes.WatchOut], **READERS_PROBLEMS})
def watches(request: ReaderRequest, page: PageNumber = 1) -> dict[str, Any]:
    """The rows of the reader's list that ask for every match, other than topics, collections and PubMed queries."""
    return paged(_watches(request).order_by("pk"), page)


@router.post("/watches", response={200: shapes.WatchOut, **READERS_PROBLEMS})
def watch(request: ReaderRequest, wanted: shapes.WatchIn) -> Followed:
    """Add a watch to the reader's list. Adding the same watch again makes no second one, and stops no same-day mail."""
    return add_row(unsaved_watch(request.auth, wanted.kind, wanted.text, wanted.is_same_day))


@router.patch("/watches/{watch_id}", response={200: shapes.WatchOut, **READERS_PROBLEMS})
def change_watch(request: ReaderRequest, watch_id: Path[RowId], wanted: shapes.WatchChange) -> Watch:
    own = get_object_or_404(_watches(request), pk=watch_id)
    set_same_day(own, wanted.is_same_day)
    return own


@router.delete("/watches/{watch_id}", response=NOTHING)
def unwatch(request: ReaderRequest, watch_id: Path[RowId]) -> Status[None]:
    remove_stored_row(get_object_or_404(_watches(request), pk=watch_id))
    return Status(204, None)


@router.get("/watches/{watch_id}/papers", response={200: Paged[shapes.CatchOut], **READERS_PROBLEMS})
def caught(request: ReaderRequest, watch_id: Path[RowId], page: PageNumber = 1) -> dict[str, Any]:
    """What the watch has caught, newest first."""
    return paged(catches_of(get_object_or_404(Watch, subscriber=request.auth, pk=watch_id)), page)


def _watches(request: ReaderRequest) -> QuerySet[Watch]:
    """The reader's watches, other than the kinds that programs written for these routes do not know."""
    return Watch.objects.filter(subscriber=request.auth, topic=None, collection=None).exclude(kind=Followed.Kind.PUBMED)


def _row(request: ReaderRequest, key: str) -> Followed:
    if row := row_with_key(request.auth, key):
        return row
    raise Http404


def _shown(matched: Matched) -> dict[str, Any]:
    row = matched.row
    return {
        "key": row.key,
        "kind": row.kind,
        "text": row.text or row.label,
        "amount": row.amount,
        "without": row.without,
        "read_as": matched.read_as,
        "last_week": None if matched.paper_ids is None else len(matched.paper_ids),
        "watch_id": row.pk if row.is_every else None,
        "remarks": list(filter(None, [matched.trouble, *matched.remarks])),
    }
