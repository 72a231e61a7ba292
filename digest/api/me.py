"""A reader's own things. Every query starts from the token's reader."""

from typing import Annotated, Any

from django.core.exceptions import ValidationError
from ninja import Field, Query, Router, Status
from ninja.errors import HttpError

from accounts.models import Topic
from accounts.validation import clean_line
from digest.api import shapes
from digest.api.guards import NOTHING, READERS_PROBLEMS, ReaderRequest, ReaderToken
from digest.api.public import any_paper, stored_paper
from digest.api.shapes import Paged, PageNumber, paged
from digest.editions.picking import picks_now
from digest.editions.why_not import Answer
from digest.feedback.preferences import change_preferences, preferences_of
from digest.feedback.votes import UNDO, cast_vote, record_vote
from digest.library.citations import shown_votes
from digest.sources.records import MAX_TITLE
from digest.web.any_paper import explain_any
from digest.web.limits import costly, require_allowance

router = Router(auth=ReaderToken(), tags=["me"])


@router.get("/picks", response={200: Paged[shapes.PickOut], **READERS_PROBLEMS})
def picks(request: ReaderRequest, page: PageNumber = 1) -> dict[str, Any]:
    """The best papers of the last seven days that the reader has not been sent or voted on."""
    with costly(request, "preview"):
        found = picks_now(request.auth)
    if found is None:
        raise HttpError(503, "This week's papers are still being read. Ask again in a few minutes.")
    return paged(found, page)


@router.get("/interests", response={200: shapes.InterestsOut, **READERS_PROBLEMS})
def interests(request: ReaderRequest) -> dict[str, Any]:
    return preferences_of(request.auth, shapes.InterestsOut.model_fields)


@router.patch("/interests", response={200: shapes.InterestsOut, **READERS_PROBLEMS})
def change_interests(request: ReaderRequest, wanted: shapes.InterestsIn) -> dict[str, Any]:
    """Change the reader's interests, topics or mutes. Each list that is given replaces the one that the reader has."""
    if wanted.topics and Topic.objects.filter(pk__in=wanted.topics).count() < len(set(wanted.topics)):
        raise ValidationError("One of those topics does not exist. /topics lists them.")
    change_preferences(request.auth, wanted.model_dump(exclude_none=True))
    return preferences_of(request.auth, shapes.InterestsOut.model_fields)


@router.get("/votes", response={200: Paged[shapes.VoteOut], **READERS_PROBLEMS})
def votes(request: ReaderRequest, liked: bool = True, page: PageNumber = 1) -> dict[str, Any]:
    """The reader's likes or, if `liked` is false, their dislikes, newest first."""
    return paged(shown_votes(request.auth, liked), page)


@router.put("/votes/{path:paper_id}", response=NOTHING)
def vote(request: ReaderRequest, paper_id: str, wanted: shapes.VoteIn) -> Status[None]:
    record_vote(request.auth.pk, any_paper(request, paper_id), wanted.liked)
    return Status(204, None)


@router.delete("/votes/{path:paper_id}", response=NOTHING)
def undo_vote(request: ReaderRequest, paper_id: str) -> Status[None]:
    cast_vote(request.auth.pk, stored_paper(paper_id), UNDO)
    return Status(204, None)


@router.get("/why", response={200: shapes.WhyOut, **READERS_PROBLEMS})
def why(request: ReaderRequest, q: Query[Annotated[str, Field(min_length=1, max_length=MAX_TITLE)]]) -> Answer:
    """Why the reader did not get the paper with this link, id or title."""
    require_allowance(request, "preview")
    return explain_any(request, request.auth, clean_line(q))
