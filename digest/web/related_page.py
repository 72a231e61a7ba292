"""The search page for a pasted abstract."""

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse

from digest.feedback.models import Followed
from digest.papers.catalogue import papers_in_order
from digest.papers.search import why_by_words
from digest.papers.search_filters import Filters
from digest.ranking.drafts import FEWEST_DRAFT_WORDS
from digest.recommend.related_work import (
    MOST_RELATED,
    RELATED_A_PAGE,
    read_draft,
    related_to,
    sentences_closest_to,
)
from digest.web.held_texts import HeldText
from digest.web.limits import costly
from digest.web.pages import wanted_page
from digest.web.reader_cookie import reader_of
from digest.web.search_form import Asked, refuse_search, search_page
from digest.web.voting import votes_of


def related_papers(request: HttpRequest, asked: Asked, filters: Filters, held: HeldText) -> HttpResponse:
    note = why_by_words()
    with costly(request, "search"):
        try:
            # One that was read while the model was loading is read again.
            draft = held.draft = held.draft if held.draft and held.draft.has_meaning else read_draft(held.text)
        except ValidationError as error:
            return refuse_search(request, asked, error.messages[0])
        related = related_to(draft, filters)
        found = wanted_page(request, list(related.closeness), RELATED_A_PAGE)
        papers = papers_in_order(list(found))
        sentences = sentences_closest_to(draft, papers)
        is_filtered_out = not papers and asked.has_filters and bool(related_to(draft).closeness)
    reader = reader_of(request)
    followed = Followed.objects.filter(subscriber=reader, kind=Followed.Kind.DRAFT, text=draft.text)
    return search_page(
        request,
        asked,
        "related",
        note=note,
        found=found,
        papers=papers,
        sentences=sentences,
        has_close_ones=related.has_close_ones,
        is_cut_short=found.paginator.count == MOST_RELATED,
        is_filtered_out=is_filtered_out,
        draft=draft.text if len(draft.text.split()) >= FEWEST_DRAFT_WORDS else "",
        is_followed=reader is not None and followed.exists(),
        votes=votes_of(request, papers),
    )
