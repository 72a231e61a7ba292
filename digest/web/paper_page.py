"""One paper: its text, its BibTeX and the papers like it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from digest.library.citations import cite_paper
from digest.papers.identity import papers_by_key
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search import similar_papers
from digest.references.bibtex_export import to_bibtex
from digest.web.limits import is_over_limit, too_many_requests
from digest.web.pages import download, page
from digest.web.reader_cookie import reader_of
from digest.web.voting import votes_of

SIMILAR_SHOWN = 6


@require_safe
def show(request: HttpRequest, key: str) -> HttpResponse:
    if is_over_limit(request, "paper"):
        return too_many_requests(request)
    paper = _find(key)
    reader = reader_of(request)
    similar = similar_papers(paper, SIMILAR_SHOWN)
    return page(
        request,
        "paper",
        paper=paper,
        similar=similar,
        bibtex=to_bibtex([cite_paper(paper)]),
        topics=[filing.topic for filing in paper.filings.select_related("topic").order_by("topic")],
        followed=list(reader.follows.filter(paper=paper).values_list("name", flat=True)) if reader else [],
        votes=votes_of(request, [paper, *similar]),
    )


@require_safe
def bibtex(request: HttpRequest, key: str) -> HttpResponse:
    return download(f"{key.replace('/', '-')}.bib", "application/x-bibtex", to_bibtex([cite_paper(_find(key))]))


def _find(key: str) -> Paper:
    paper = papers_by_key([key], shown_papers()).get(key)
    if paper is None:
        raise Http404
    return paper
