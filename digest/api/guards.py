"""Tokens, and the errors that any operation may answer with."""

from typing import Any

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from accounts.models import Subscriber
from digest.api.shapes import Problem
from digest.web.askers import api_token_of

PROBLEMS: dict[Any, Any] = dict.fromkeys((400, 401, 404, 413, 414, 422, 429, 503), Problem)
READERS_PROBLEMS: dict[Any, Any] = PROBLEMS | {403: Problem}
NOTHING = {204: None, **READERS_PROBLEMS}


class ReaderRequest(HttpRequest):
    """A request with its token's reader, for type checking: django-ninja adds `auth`."""

    auth: Subscriber


class ReaderToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Subscriber | None:
        found = api_token_of(request)
        if found is None:
            return None
        if request.method not in ("GET", "HEAD") and not found.may_write:
            raise HttpError(403, "This token may only read. Make one that may also change things.")
        return found.subscriber
