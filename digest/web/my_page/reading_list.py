"""The reading list, and the Save button on every paper."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.models import Subscriber
from digest.papers.listings import PAGE_SIZE
from digest.papers.pinned_and_hidden import shown_papers
from digest.reading_list.saving import MAX_NOTE, annotate, cite_saved, reading_list, save_paper, unsave_paper
from digest.references.bibtex_export import to_bibtex
from digest.references.ris_export import to_ris
from digest.web.limits import is_over_limit, too_many_requests
from digest.web.pages import download, page
from digest.web.reader_cookie import HtmxRequest, for_reader
from digest.web.redirects import go_back, posted_from
from digest.web.voting import votes_of


@require_safe
@for_reader
def show(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    is_read = "read" in request.GET
    own = reading_list(reader.pk)
    found = Paginator(own.filter(is_read=is_read), PAGE_SIZE).get_page(request.GET.get("page"))
    counts = {flag: own.filter(is_read=flag).count() for flag in (False, True)}
    return page(request, "my_page/reading_list", found=found, is_read=is_read, counts=counts, max_note=MAX_NOTE)


@posted_from("my-reading-list")
@for_reader
def save(request: HtmxRequest, reader: Subscriber, paper_id: int) -> HttpResponse:
    paper = get_object_or_404(shown_papers(), pk=paper_id)
    form = request.POST
    try:
        if "remove" in form:
            unsave_paper(reader.pk, paper.pk)
        elif "is_read" in form or "note" in form:
            annotate(reader.pk, paper, form["is_read"] == "1" if "is_read" in form else None, form.get("note"))
        else:
            save_paper(reader.pk, paper)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return HttpResponseClientRefresh() if request.htmx else go_back(request)
    return (
        page(request, "vote_buttons", paper=paper, votes=votes_of(request, [paper]))
        if request.htmx
        else go_back(request)
    )


@require_safe
@for_reader
def export(request: HttpRequest, reader: Subscriber, suffix: str) -> HttpResponse:
    if is_over_limit(request, "export"):
        return too_many_requests(request)
    if suffix == "ris":
        return download("reading-list.ris", "application/x-research-info-systems", to_ris(cite_saved(reader.pk)))
    return download("reading-list.bib", "application/x-bibtex", to_bibtex(cite_saved(reader.pk)))
