"""Papers like those of a collection: found in the whole catalogue, or followed as they come."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.feedback.models import Followed
from digest.following.editing import add_row
from digest.following.matches import rows_with_matches
from digest.following.never_show import entries_in
from digest.following.typed_rows import unsaved_collection_row
from digest.papers.catalogue import WEEK, papers_in_order
from digest.recommend.more_like_these import CannotCompareError, MoreLikeThese, more_like_these
from digest.web.limits import charging_for_time, costly, is_over_limit
from digest.web.my_page.following import what_was_added
from digest.web.my_page.new_rows import EXAMPLES_SHOWN
from digest.web.pages import page, wanted_page
from digest.web.reader_cookie import for_reader
from digest.web.voting import votes_of

PAGE_SIZE = 20


@require_safe
@for_reader
def more(request: HttpRequest, reader: Subscriber, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(reader.collections, pk=collection_id)
    answer, problem = MoreLikeThese(), ""
    try:
        with costly(request, "search"):
            answer = more_like_these(collection)
    except CannotCompareError as error:
        problem = str(error)
    found = wanted_page(request, answer.found, PAGE_SIZE)
    context: dict[str, Any] = {"collection": collection, "answer": answer, "found": found, "problem": problem}
    context |= {"row": collection.rows.first(), "votes": votes_of(request, [one.paper for one in found])}
    return page(request, "my_page/more_like_these", **context)


@for_reader
def follow(request: HttpRequest, reader: Subscriber, collection_id: int) -> HttpResponse:
    """The form that follows a collection, over what it would have matched last week."""
    collection = get_object_or_404(reader.collections, pk=collection_id)
    typed = {"amount": request.POST.get("amount", Followed.Amount.BEST), "without": request.POST.get("without", "")}
    error = ""
    if request.method == "POST":
        try:
            row = add_row(unsaved_collection_row(collection, typed["amount"], entries_in(typed["without"])))
            messages.success(request, what_was_added([row]))
            return redirect("my-following")
        except ValidationError as refusal:
            error = refusal.messages[0]
    elif followed := collection.rows.first():
        return redirect("followed", followed.key)
    row = unsaved_collection_row(collection, Followed.Amount.BEST)
    with charging_for_time(request, "preview"):
        [matched] = rows_with_matches(reader, [row], None if is_over_limit(request, "preview") else WEEK)
    papers = papers_in_order((matched.paper_ids or [])[:EXAMPLES_SHOWN])
    context = {"row": row, "matched": matched, "typed": typed, "error": error, "papers": papers}
    return page(request, "my_page/follow_collection", 400 if error else 200, votes=votes_of(request, papers), **context)
