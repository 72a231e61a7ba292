"""The addresses of a reader's votes, which show their list filtered."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.library.citations import cite_likes
from digest.reading_list.listing import Kind
from digest.references.bibtex_export import to_bibtex
from digest.web.limits import require_allowance
from digest.web.pages import download
from digest.web.reader_cookie import for_reader
from digest.web.reading_list.addresses import filters_in
from digest.web.reading_list.list_page import list_shown

LIKES = frozenset({Kind.LIKED, Kind.IMPORTED})


@require_safe
@for_reader
def votes(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    kinds = frozenset({Kind.DISLIKED}) if request.GET.get("show") == "less" else LIKES
    return list_shown(request, reader, filters_in(request, reader, kinds))


@require_safe
@for_reader
def likes_as_bibtex(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    """Manuscripts cite by this file's keys, which have no ending for a paper that the catalogue lacks."""
    require_allowance(request, "export")
    return download("liked-papers.bib", "application/x-bibtex", to_bibtex(cite_likes(reader)))
