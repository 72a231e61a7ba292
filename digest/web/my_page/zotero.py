"""The forms that tie a Zotero library to a reader's likes."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.debug import sensitive_post_parameters

from accounts.models import Subscriber
from digest.library import zotero
from digest.library.models import ZoteroLink
from digest.library.zotero_access import rests_until
from digest.web.limits import limiting_concurrent_work
from digest.web.pages import showing_refusal
from digest.web.reader_cookie import for_reader
from digest.web.redirects import posted_from

NOT_CONNECTED = "Zotero is not connected."


@sensitive_post_parameters("key")
@posted_from("my-library")
@for_reader
def connect(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    with showing_refusal(request), limiting_concurrent_work(request):
        link = zotero.connect(reader, request.POST.get("key", ""))
        next_step = "" if link.next_sync_at else " Now say which papers count."
        messages.success(request, f"Zotero is connected.{next_step}")
    return redirect("my-library")


@posted_from("my-library")
@for_reader
def choose(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    with showing_refusal(request):
        if link := ZoteroLink.objects.filter(subscriber=reader).first():
            zotero.choose_collections(link, set(request.POST.getlist("collections")))
            when = "once Zotero lets us read them" if rests_until() else "within a few minutes"
            messages.success(request, f"Your likes will follow {when}.")
        else:
            messages.error(request, NOT_CONNECTED)
    return redirect("my-library")


@posted_from("my-library")
@for_reader
def disconnect(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    if ZoteroLink.objects.filter(subscriber=reader).exists():
        zotero.disconnect(reader)
        messages.success(request, "Zotero is disconnected, and its key erased. Its likes stay, among your uploads.")
    else:
        messages.info(request, NOT_CONNECTED)
    return redirect("my-library")
