"""Papers like those of a collection: found in the whole catalogue, or followed as they come."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from accounts.models import Subscriber
from digest.web.reader_cookie import for_reader


@for_reader
def more(request: HttpRequest, reader: Subscriber, collection_id: int) -> HttpResponse:
    get_object_or_404(reader.collections, pk=collection_id)
    return redirect("my-following")


@for_reader
def follow(request: HttpRequest, reader: Subscriber, collection_id: int) -> HttpResponse:
    get_object_or_404(reader.collections, pk=collection_id)
    return redirect("my-following")
