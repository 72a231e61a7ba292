"""The pages that give a shortlisted paper its date and presenter, and that take it off."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from accounts.models import Subscriber
from digest.labs import shortlist
from digest.labs.models import Lab, Shortlisted
from digest.labs.shortlist import Plan
from digest.papers.text import shorten
from digest.rendering.wording import long_date
from digest.web.labs.lab_page import member_of
from digest.web.pages import page
from digest.web.reader_cookie import for_reader
from digest.web.voting import paper_or_404

TITLE_LENGTH = 60


@for_reader
def plan(request: HttpRequest, reader: Subscriber, lab_id: int, paper_id: int) -> HttpResponse:
    lab = member_of(reader, lab_id).lab
    if (entry := _entry(lab, paper_id)) is None:
        messages.error(request, shortlist.TAKEN_OFF + (" Nothing was saved." if request.method == "POST" else ""))
        return redirect("lab", lab_id)
    fields = _fields_of(entry)
    error = ""
    is_date_unread = False
    if request.method == "POST":
        wanted = None
        try:
            wanted = _plan_in(request.POST)
            saved = shortlist.change_plan(lab, entry.paper_id, _plan_in(request.POST, "was_"), wanted)
            messages.success(request, _outcome(saved, reader) + _new_presenter(entry, saved))
            return redirect("lab", lab_id)
        except ValidationError as problem:
            error = problem.messages[0]
            is_date_unread = wanted is None
            # The button on a card sends only one part.
            if "meets_on" in request.POST:
                fields = {name: request.POST.get(name, "") for name in fields}
    coming = shortlist.coming_entries(lab, shortlist.today_for(reader.schedule)).exclude(meets_on=None)
    return page(
        request,
        "labs/plan",
        400 if error else 200,
        lab=lab,
        entry=entry,
        fields=fields,
        members=sorted(lab.members.select_related("subscriber"), key=lambda member: member.name.casefold()),
        last_day=shortlist.allowed_days(lab)[1],
        meeting_days=list(dict.fromkeys(coming.values_list("meets_on", flat=True))),
        error=error,
        is_date_unread=is_date_unread,
    )


@for_reader
def take_off(request: HttpRequest, reader: Subscriber, lab_id: int, paper_id: int) -> HttpResponse:
    """Ask before a paper goes with its plan, and again if the plan has changed since."""
    lab = member_of(reader, lab_id).lab
    if (entry := _entry(lab, paper_id)) and request.method == "POST":
        try:
            shortlist.take_off(lab, entry.paper_id, _plan_in(request.POST, "was_"))
            entry = None
        except (shortlist.UnseenPlanError, ValidationError):
            messages.error(request, "It is still on the shortlist, because its details have changed. Look again.")
            return redirect("lab-take-off", lab_id, paper_id)
    if entry is None:
        messages.success(request, "The paper is off the shortlist.")
        return redirect("lab", lab_id)
    return page(request, "labs/take_off", lab=lab, entry=entry, fields=_fields_of(entry))


def _entry(lab: Lab, paper_id: int) -> Shortlisted | None:
    return shortlist.shortlist_of(lab).filter(paper=paper_or_404(paper_id)).first()


def _fields_of(entry: Shortlisted) -> dict[str, str]:
    """A form's values, each also as what the form began with."""
    values = {
        "meets_on": str(entry.meets_on or ""),
        "presenter": str(entry.presenter_id or ""),
        "is_discussed": "1" if entry.is_discussed else "",
    }
    return values | {f"was_{name}": value for name, value in values.items()}


def _plan_in(form: QueryDict, prefix: str = "") -> Plan:
    """Raises ValidationError."""
    presenter = form.get(f"{prefix}presenter", "")
    if presenter and not (presenter.isdecimal() and len(presenter) <= 18 and int(presenter)):
        raise ValidationError("Choose the presenter from the list.")
    day = shortlist.read_day(form.get(f"{prefix}meets_on", ""))
    return Plan(day, int(presenter) if presenter else None, bool(form.get(f"{prefix}is_discussed")))


def _new_presenter(before: Shortlisted, after: Shortlisted) -> str:
    """It names the one who is replaced, whom another member may have chosen while the form was open."""
    if before.presenter_id == after.presenter_id:
        return ""
    instead = f", in place of {before.presenter.name}" if before.presenter else ""
    return f" {after.presenter.name if after.presenter else 'Nobody'} presents{instead}."


def _outcome(entry: Shortlisted, reader: Subscriber) -> str:
    title = f"“{shorten(entry.paper.title, TITLE_LENGTH)}”"
    if entry.is_discussed:
        return f"{title} is marked as discussed."
    if entry.meets_on is None:
        return f"Saved. {title} has no date yet."
    has_passed = entry.meets_on < shortlist.today_for(reader.schedule)
    return f"{title} is set for {long_date(entry.meets_on)}{', which has passed' if has_passed else ''}."
