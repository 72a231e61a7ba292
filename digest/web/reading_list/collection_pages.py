"""A reader's collections."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import Subscriber
from digest.web.reader_cookie import for_reader


@for_reader
def show(request: HttpRequest, reader: Subscriber, collection_id: int = 0) -> HttpResponse:
    return redirect("my-reading-list")
