"""The reader's labs, and their reading groups."""

from datetime import date
from typing import Any

from ninja import Field, Path, Router, Schema, Status
from ninja.errors import HttpError

from digest.api.guards import NOTHING, READERS_PROBLEMS, ReaderRequest, ReaderToken
from digest.api.public import any_paper, stored_paper
from digest.api.shapes import Paged, PageNumber, PaperOut, RowId, paged
from digest.labs.models import Lab, Shortlisted
from digest.labs.shortlist import DAYS_AHEAD, DAYS_BACK, coming_entries, past_entries, put_on, today_for

router = Router(auth=ReaderToken(), tags=["me"])


class MemberOut(Schema):
    id: int
    name: str = Field(description="Their address, if they have given no name.")


class ShortlistedOut(Schema):
    paper: PaperOut
    meets_on: date | None
    presenter: MemberOut | None
    is_discussed: bool


class ShortlistedIn(Schema):
    """A change to a paper on the shortlist. A part that is left out stays as it is, and null clears it."""

    meets_on: date | None = Field(None, description=f"From {DAYS_BACK} days ago to {DAYS_AHEAD} days ahead.")
    presenter_id: RowId | None = Field(None, description="The id of one of the lab's members.")
    is_discussed: bool = False


class MeetingOut(Schema):
    day: date
    papers: list[ShortlistedOut]


class LabOut(Schema):
    id: int
    name: str
    member_id: int = Field(description="The reader's own id among its members.")
    members: list[MemberOut]
    next_meeting: MeetingOut | None = Field(description="Today's or a later one, in the reader's time zone.")


@router.get("/labs", response={200: Paged[LabOut], **READERS_PROBLEMS})
def labs(request: ReaderRequest, page: PageNumber = 1) -> dict[str, Any]:
    own = Lab.objects.filter(members__subscriber=request.auth).order_by("members__pk")
    return paged(own, page, lambda found: [_shown(request, one) for one in found])


@router.get("/labs/{lab_id}", response={200: LabOut, **READERS_PROBLEMS})
def lab(request: ReaderRequest, lab_id: Path[RowId]) -> dict[str, Any]:
    return _shown(request, _own_lab(request, lab_id))


@router.get("/labs/{lab_id}/shortlist", response={200: Paged[ShortlistedOut], **READERS_PROBLEMS})
def shortlist(request: ReaderRequest, lab_id: Path[RowId], past: bool = False, page: PageNumber = 1) -> dict[str, Any]:
    """The papers that are still to come, soonest first. With `past`, the past and discussed ones, latest first."""
    entries = past_entries if past else coming_entries
    return paged(entries(_own_lab(request, lab_id), today_for(request.auth.schedule)), page)


@router.put("/labs/{lab_id}/shortlist/{path:paper_id}", response={200: ShortlistedOut, **READERS_PROBLEMS})
def put_on_shortlist(request: ReaderRequest, lab_id: Path[RowId], paper_id: str, wanted: ShortlistedIn) -> Shortlisted:
    """Put a paper on the shortlist, or change its date, its presenter or whether it has been discussed."""
    own = _own_lab(request, lab_id)
    return put_on(own, any_paper(request, paper_id).pk, **wanted.model_dump(exclude_unset=True))


@router.delete("/labs/{lab_id}/shortlist/{path:paper_id}", response=NOTHING)
def take_off_shortlist(request: ReaderRequest, lab_id: Path[RowId], paper_id: str) -> Status[None]:
    """Take a paper off the shortlist, with its date and presenter."""
    _own_lab(request, lab_id).shortlist.filter(paper=stored_paper(paper_id)).delete()
    return Status(204, None)


def _own_lab(request: ReaderRequest, lab_id: int) -> Lab:
    if own := Lab.objects.filter(pk=lab_id, members__subscriber=request.auth).first():
        return own
    raise HttpError(404, "You are in no lab with that id.")


def _shown(request: ReaderRequest, own: Lab) -> dict[str, Any]:
    members = list(own.members.select_related("subscriber").order_by("pk"))
    dated = list(coming_entries(own, today_for(request.auth.schedule)).exclude(meets_on=None))
    papers = [entry for entry in dated if entry.meets_on == dated[0].meets_on]
    return {
        "id": own.pk,
        "name": own.name,
        "member_id": next(member.pk for member in members if member.subscriber_id == request.auth.pk),
        "members": members,
        "next_meeting": {"day": papers[0].meets_on, "papers": papers} if papers else None,
    }
