"""A signed-in reader's votes, on any paper and on any page."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from accounts.models import Subscriber
from digest.feedback.votes import cast_vote, remove_vote, votes_on
from digest.papers.models import Paper
from digest.web.pages import go_back, page
from digest.web.reader_cookie import HtmxRequest, for_reader, reader_of


def votes_of(request: HttpRequest, papers: Iterable[Paper]) -> dict[int, bool]:
    reader = reader_of(request)
    return votes_on(reader.pk, papers) if reader else {}


@require_POST
@for_reader
def vote(request: HtmxRequest, reader: Subscriber, paper_id: int) -> HttpResponse:
    paper = get_object_or_404(Paper, pk=paper_id)
    try:
        cast_vote(reader.pk, paper, request.POST.get("choice", ""))
    except ValidationError as error:
        raise Http404 from error
    if request.htmx:
        return page(request, "vote_buttons", paper=paper, votes=votes_on(reader.pk, [paper]))
    return go_back(request)


@require_POST
@for_reader
def undo(request: HttpRequest, reader: Subscriber, vote_id: int) -> HttpResponse:
    remove_vote(reader.pk, vote_id)
    return go_back(request)
