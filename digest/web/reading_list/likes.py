"""The addresses of a reader's votes, which show their list filtered."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.reading_list.listing import Filters, Kind
from digest.web.reader_cookie import for_reader
from digest.web.reading_list.addresses import filters_in
from digest.web.reading_list.list_page import exported_list, list_shown

LIKES = frozenset({Kind.LIKED, Kind.IMPORTED})


@require_safe
@for_reader
def votes(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    kinds = frozenset({Kind.DISLIKED}) if request.GET.get("show") == "less" else LIKES
    return list_shown(request, reader, filters_in(request, reader, kinds))


@require_safe
@for_reader
def likes_as_bibtex(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    return exported_list(request, reader, Filters(LIKES), "bib", "Liked papers")
