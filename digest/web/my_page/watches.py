"""The pages of the rows that ask for every match, by their ids."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters

from accounts.models import Subscriber
from digest.feedback.models import Followed
from digest.following.editing import remove_stored_row
from digest.watches.models import Watch
from digest.watches.watching import catches_of, set_same_day
from digest.web.input_limits import SHEET_FIELDS
from digest.web.my_page.following import list_page
from digest.web.pages import ask_first, page, wanted_page
from digest.web.reader_cookie import for_reader
from digest.web.voting import votes_of


@sensitive_post_parameters("text", *SHEET_FIELDS)
@for_reader
def show(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    """The Following page, with its form set to every match."""
    return list_page(request, reader, Followed.Amount.EVERY)


@for_reader
def one(request: HttpRequest, reader: Subscriber, watch_id: int) -> HttpResponse:
    """The page of all that a watch has caught. A POST turns its same-day mail on or off."""
    watch = get_object_or_404(Watch, subscriber=reader, pk=watch_id)
    if request.method == "POST":
        set_same_day(watch, request.POST.get("same_day") == "1")
        return redirect("my-following")
    found = wanted_page(request, catches_of(watch))
    return page(
        request, "my_page/watch", watch=watch, found=found, votes=votes_of(request, [one.paper for one in found])
    )


@for_reader
def remove(request: HttpRequest, reader: Subscriber, watch_id: int) -> HttpResponse:
    watch = Watch.objects.filter(subscriber=reader, pk=watch_id).first()
    if watch and request.method != "POST":
        erased = "Its text and its list of papers are erased. Papers that you have saved stay."
        return ask_first(request, f"Remove “{watch.heading}”?", erased, button="Remove it", cancel="my-following")
    if watch:
        remove_stored_row(watch)
    messages.info(request, "The watch is removed." if watch else "That watch is not on your list.")
    return redirect("my-following")
