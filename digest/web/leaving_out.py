"""“Leave out video?” on the pages where a signed-in reader votes."""

from contextlib import suppress

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from accounts.models import Subscriber
from digest.following.leaving_out import Offer, accept, decline, offer_for, recent_dislikes
from digest.web.limits import TooMuchWorkError, costly
from digest.web.pages import showing_refusal
from digest.web.reader_cookie import for_reader, reader_of
from digest.web.redirects import go_back, posted_from


def offer_on_page(request: HttpRequest) -> Offer | None:
    """The offer for whoever is signed in. A busy site goes without it, since the page is for something else."""
    reader = reader_of(request)
    if reader and (dislikes := recent_dislikes(reader)):
        with suppress(TooMuchWorkError), costly(request, "offer"):
            return offer_for(reader, dislikes)
    return None


@posted_from("my-votes")
@for_reader
def answer(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    words = request.POST.get("words", "")
    if "decline" in request.POST:
        decline(reader, words)
        messages.success(request, f"We have changed nothing, and will stop asking about “{words}”.")
        return go_back(request)
    with showing_refusal(request):
        row = accept(reader, request.POST.get("row", ""), words)
        done = f"“{row.shown_name}” is now without “{words}”." if row else f"“{words}” is now under “Never show me”."
        messages.success(request, f"{done} You can change that under Following.")
    return go_back(request)
