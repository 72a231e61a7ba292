"""One paper: its text, its BibTeX and the papers like it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from digest.feedback.followed_authors import followed_on
from digest.library.citations import cite_paper
from digest.papers.look_up import paper_with_id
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
        followed=list(followed_on(reader.pk, paper)) if reader else [],
        votes=votes_of(request, [paper, *similar]),
    )


@require_safe
def bibtex(request: HttpRequest, key: str) -> HttpResponse:
    paper = _find(key)
    return download(f"{paper.key.replace('/', '-')}.bib", "application/x-bibtex", to_bibtex([cite_paper(paper)]))


def _find(key: str) -> Paper:
    paper = paper_with_id(key, shown_papers())
    if paper is None:
        raise Http404
    return paper
