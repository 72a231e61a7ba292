"""Save, on every card, and the buttons that only the cards of the list have."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse

from accounts.models import Subscriber
from digest.feedback.votes import remove_vote
from digest.reading_list.entries import Row, entries_of, entry_for
from digest.reading_list.saving import annotate, unsave_paper
from digest.web.pages import page
from digest.web.reader_cookie import HtmxRequest, for_reader
from digest.web.redirects import go_back, posted_from
from digest.web.voting import any_paper_or_404, show_buttons, votes_of


@posted_from("my-reading-list")
@for_reader
def save(request: HtmxRequest, reader: Subscriber, paper_id: int | str) -> HttpResponse:
    paper = any_paper_or_404(reader, paper_id)
    form = request.POST
    problem = ""
    try:
        # Earlier pages call the field "remove".
        if "unsave" in form or "remove" in form:
            unsave_paper(reader.pk, paper, form.get("note", ""))
        else:
            is_read = form["is_read"] == "1" if "is_read" in form else None
            annotate(reader.pk, paper, is_read, form.get("note"))
    except ValidationError as error:
        problem = error.messages[0]
    return show_buttons(request, paper, problem)


@posted_from("my-reading-list")
@for_reader
def mark(request: HtmxRequest, reader: Subscriber, paper_id: int | str) -> HttpResponse:
    """Mark a paper as read or to read, or take it out of the library. For htmx, it answers with the whole card."""
    paper = any_paper_or_404(reader, paper_id)
    problem = ""
    try:
        if "is_read" in request.POST:
            annotate(reader.pk, paper, is_read=request.POST["is_read"] == "1")
    except ValidationError as error:
        problem = error.messages[0]
    entry = entry_for(reader.pk, paper)
    if "uploaded" in request.POST and entry.vote and entry.vote.is_imported:
        remove_vote(reader.pk, entry.vote.pk)
    if not request.htmx:
        if problem:
            messages.error(request, problem)
        return go_back(request)
    entries = entries_of([Row(entry.vote.pk if entry.vote else None, entry.saved.pk if entry.saved else None)])
    votes = votes_of(request, [one.paper for one in entries])
    return page(request, "papers/marked", paper=paper, entries=entries, problem=problem, votes=votes)
