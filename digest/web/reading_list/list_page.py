"""“Papers”: the one list of what a reader has saved, liked or imported, and its exports."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from urllib.parse import quote

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.feedback.votes import cast_by
from digest.reading_list.collecting import collections_of
from digest.reading_list.entries import Row, entries_of
from digest.reading_list.exporting import Format, exported
from digest.reading_list.listing import USUAL_KINDS, Filters, Kind, rows_of
from digest.reading_list.searching import MAX_SEARCH
from digest.web.leaving_out import offer_on_page
from digest.web.limits import costly
from digest.web.pages import download, notice, page, wanted_page
from digest.web.reader_cookie import for_reader
from digest.web.reading_list.addresses import Addresses, collection_or_404, filters_in
from digest.web.reading_list.earlier_form import UnkeptNote, apply_earlier_form
from digest.web.voting import votes_of


@for_reader
def show(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    unkept = apply_earlier_form(request, reader)
    if request.method == "POST" and not unkept:
        # Back to the note that was kept, unless there is a message to read at the top.
        anchor = "" if messages.get_messages(request) else request.POST.get("keep", "")
        return redirect(request.get_full_path() + (f"#{quote(anchor)}" if anchor else ""))
    return list_shown(request, reader, filters_in(request, reader), unkept)


def list_shown(
    request: HttpRequest, reader: Subscriber, filters: Filters, unkept: Sequence[UnkeptNote] = ()
) -> HttpResponse:
    rows: Sequence[Row] = []
    refusal = ""
    try:
        with costly(request, "search") if filters.search else nullcontext():
            rows = rows_of(reader.pk, filters)
    except ValidationError as error:
        refusal = error.messages[0]
    found = wanted_page(request, rows)
    entries = entries_of(list(found))
    is_of_votes = filters.kinds != USUAL_KINDS and not filters.kinds.isdisjoint({Kind.LIKED, Kind.DISLIKED})
    return page(
        request,
        "papers/list",
        400 if refusal else 200,
        found=found,
        entries=entries,
        filters=filters,
        addresses=Addresses(filters),
        refusal=refusal,
        collections=collections_of(reader.pk),
        votes=votes_of(request, [entry.paper for entry in entries]),
        may_clear_votes=is_of_votes and cast_by(reader.pk).exists(),
        offer=offer_on_page(request) if is_of_votes else None,
        unkept=unkept,
        max_search=MAX_SEARCH,
    )


@require_safe
@for_reader
def export(request: HttpRequest, reader: Subscriber, suffix: Format, collection_id: str = "") -> HttpResponse:
    filters = filters_in(request, reader, usual=frozenset({Kind.SAVED}))
    if collection_id:
        filters = replace(filters, collection=collection_or_404(reader, collection_id))
    title = filters.collection.name if filters.collection else "Reading list"
    try:
        with costly(request, "export"):
            return download(*exported(rows_of(reader.pk, filters), suffix, title))
    except ValidationError as error:
        return notice(request, "That search could not be read", error.messages[0], status=400)
