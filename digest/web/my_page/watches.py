"""Watches: the list, the form, and what one has caught."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters

from accounts.models import Subscriber
from digest.papers.listings import PAGE_SIZE
from digest.watches.matching import last_month, sentence_for
from digest.watches.models import Watch
from digest.watches.watching import add_watch, catches_of, offered_kinds, remove_watch, set_same_day, unsaved_watch
from digest.web.limits import SLOW_DOWN, charging_for_time, is_over_limit
from digest.web.pages import ask_first, page
from digest.web.reader_cookie import for_reader
from digest.web.voting import votes_of

EXAMPLES_SHOWN = 10


@sensitive_post_parameters("text")
@for_reader
def show(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    """The first press shows what the watch would have caught, and the second sets it up."""
    given = request.POST if request.method == "POST" else request.GET
    form = {
        "kind": given.get("kind", Watch.Kind.INTEREST),
        "text": given.get("text", ""),
        "same_day": "same_day" in given,
    }
    context: dict[str, Any] = {"error": "", "trial": None}
    if request.method == "POST":
        try:
            watch = unsaved_watch(reader, given.get("kind", ""), given.get("text", ""), "same_day" in given)
            if "add" in given:
                add_watch(watch)
                messages.success(request, "You will hear of every new paper that this watch finds.")
                return redirect("my-watches")
            context |= _trial(request, watch)
        except ValidationError as error:
            context["error"] = error.messages[0]
    watches = reader.watches.annotate(caught=Count("catches")).order_by("-pk")
    status = 400 if context["error"] else 200
    return page(request, "my_page/watches", status, watches=watches, kinds=offered_kinds(), form=form, **context)


@for_reader
def one(request: HttpRequest, reader: Subscriber, watch_id: int) -> HttpResponse:
    watch = get_object_or_404(reader.watches, pk=watch_id)
    if request.method == "POST":
        set_same_day(watch, request.POST.get("same_day") == "1")
        return redirect("my-watches")
    found = Paginator(catches_of(watch), PAGE_SIZE).get_page(request.GET.get("page"))
    return page(
        request, "my_page/watch", watch=watch, found=found, votes=votes_of(request, [one.paper for one in found])
    )


@for_reader
def remove(request: HttpRequest, reader: Subscriber, watch_id: int) -> HttpResponse:
    watch = reader.watches.filter(pk=watch_id).first()
    if watch and request.method != "POST":
        erased = "Its text and its list of papers are erased. Papers that you have saved stay."
        return ask_first(request, f"Remove “{watch.name}”?", erased, button="Remove it", cancel="my-watches")
    remove_watch(reader.pk, watch_id)
    messages.success(request, "The watch is removed.")
    return redirect("my-watches")


def _trial(request: HttpRequest, watch: Watch) -> dict[str, Any]:
    if is_over_limit(request, "preview"):
        raise ValidationError(SLOW_DOWN)
    with charging_for_time(request, "preview"):
        papers = last_month(watch)
        examples = [(paper, sentence_for(watch, paper)) for paper in (papers or [])[:EXAMPLES_SHOWN]]
    trial = {"count": None if papers is None else len(papers), "examples": examples, "kind": watch.kind}
    return {"trial": trial, "votes": votes_of(request, [paper for paper, _ in examples])}
