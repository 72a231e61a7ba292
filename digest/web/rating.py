"""A signed-in reader's votes, on any paper and on any page."""

from collections.abc import Iterable

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from accounts.models import Subscriber
from digest.editions.votes import cast, votes_on
from digest.papers.models import Paper
from digest.web.pages import go_back, page
from digest.web.visitors import for_reader, is_htmx, reader_of


def votes_of(request: HttpRequest, papers: Iterable[Paper]) -> dict[int, bool]:
    reader = reader_of(request)
    return votes_on(reader.pk, papers) if reader else {}


@require_POST
@for_reader
def rate(request: HttpRequest, reader: Subscriber, paper_id: int) -> HttpResponse:
    paper, choice = get_object_or_404(Paper, pk=paper_id), request.POST.get("choice", "")
    if choice not in ("more", "less", "undo"):
        raise Http404
    cast(reader.pk, paper, choice)
    if is_htmx(request):
        return page(request, "rating", paper=paper, votes=votes_on(reader.pk, [paper]))
    return go_back(request)


@require_POST
@for_reader
def forget(request: HttpRequest, reader: Subscriber, label_id: int) -> HttpResponse:
    reader.labels.filter(pk=label_id).delete()
    return go_back(request)
