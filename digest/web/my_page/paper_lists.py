"""For you, and past editions."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.editions.archive import past_editions, unsent_last_edition
from digest.editions.links import web_copy_token
from digest.editions.picking import picks_now
from digest.editions.sections import best_first, sections_of
from digest.watches.waiting import caught_for
from digest.web.leaving_out import offer_on_page
from digest.web.limits import costly
from digest.web.pages import page, wanted_page
from digest.web.reader_cookie import for_reader
from digest.web.readings import progress_note
from digest.web.voting import votes_of


@require_safe
@for_reader
def for_you(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    with costly(request, "preview"):
        picks = picks_now(reader)
    sections = None if picks is None else best_first(sections_of(picks))
    note = progress_note() if picks is not None and picks.is_by_words else ""
    return page(
        request,
        "my_page/for_you",
        sections=sections,
        note=note,
        votes=votes_of(request, [pick.paper for pick in picks or ()]),
        waiting=len(caught_for([reader.pk], timezone.now())[reader.pk].untold),
        unsent=unsent_last_edition(reader),
        offer=offer_on_page(request),
    )


@require_safe
@for_reader
def editions(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    found = wanted_page(request, past_editions(reader))
    return page(request, "my_page/editions", found=found, token_of=web_copy_token)
