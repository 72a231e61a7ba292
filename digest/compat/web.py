"""Released views and their helpers."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django_htmx.middleware import HtmxDetails

from digest.web.voting import undo


def forget(request: HttpRequest, reader: Any = None, label_id: int | None = None) -> HttpResponse:
    """Take back a vote, under the released view's name. `reader` is ignored, since the view finds the reader itself."""
    return undo(request, vote_id=label_id)


def is_htmx(request: HttpRequest) -> bool:
    return bool(HtmxDetails(request))
