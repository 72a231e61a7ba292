"""The lists of votes."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.feedback.votes import cast_by
from digest.library.citations import cite_likes, cite_vote, shown_votes
from digest.references.bibtex_export import to_bibtex
from digest.sources.identifiers import address_of
from digest.web.leaving_out import offer_on_page
from digest.web.limits import require_allowance
from digest.web.pages import download, page, wanted_page
from digest.web.reader_cookie import for_reader
from digest.web.voting import votes_of


@require_safe
@for_reader
def votes(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    liked = request.GET.get("show") != "less"
    found = wanted_page(request, shown_votes(reader, liked))
    return page(
        request,
        "my_page/votes",
        found=found,
        liked=liked,
        has_cast=cast_by(reader.pk).exists(),
        votes=votes_of(request, []),
        cite=cite_vote,
        address_of=address_of,
        offer=offer_on_page(request),
    )


@require_safe
@for_reader
def likes_as_bibtex(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    require_allowance(request, "export")
    return download("liked-papers.bib", "application/x-bibtex", to_bibtex(cite_likes(reader)))
