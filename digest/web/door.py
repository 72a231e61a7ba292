"""Every request passes here before a view sees it: first its size, then its rate, then the length of each field.

On a private site it then needs a reader, unless its route is open.
"""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.signals import request_started
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.text import slugify

from digest.web import limits
from digest.web.held_texts import forget_old_texts
from digest.web.input_limits import MAX_HEADER, MAX_ID, MAX_PATH, MAX_QUERY_STRING, body_limit_of, length_of, limit_of
from digest.web.overload import explain_overload
from digest.web.private_site import turn_away
from digest.web.refusals import is_for_the_api, refuse, refuse_form

# A form counts once more for each of these, since reading it costs by its size.
BYTES_A_REQUEST = 2_000
# Decoding a larger one is work in itself, so it is not shown again to someone who is over their rate.
LARGE_FORM = 100_000
_HAD_LONG_HEADER = "inbox_papers.had_long_header"


class Door:
    """Middleware that refuses a request that is too large or comes too often.

    Nothing before it reads a body: Django checks the CSRF token only once it has found the view.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        request_started.connect(_drop_long_headers)

    def __call__(self, request: HttpRequest) -> HttpResponse:
        forget_old_texts()
        try:
            refusal = _check(request)
        except RequestDataTooBig:  # A page that takes a large file takes no more text than any other.
            limit = f"A form's text may be {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 1_000_000} MB."
            refusal = refuse(request, 413, "That is too large", f"{limit} Save it as a file, and upload that.")
        except OperationalError as error:
            if (refusal := explain_overload(request, error)) is None:
                raise
        response = refusal or self.get_response(request)
        if settings.PRIVATE_SITE:
            # A proxy must not hand a reader's answer to a stranger.
            patch_cache_control(response, private=True)
        return response

    def process_view(self, request: HttpRequest, view: Any, unnamed: Any, named: dict[str, Any]) -> HttpResponse | None:
        if any(isinstance(value, int) and value > MAX_ID for value in named.values()):
            raise Http404
        return turn_away(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        # The admin's own forms and filters hand their ids to the database unchecked.
        if isinstance(error, OverflowError) and "SQLite INTEGER" in str(error):
            return refuse(request, 400, "That number is too large", "Nothing here has so large an id.")
        return explain_overload(request, error)


def _check(request: HttpRequest) -> HttpResponse | None:
    # A provider speaks for all its users from one address, and may put many events in one field. These views check
    # a signature or a secret before they read a body.
    if request.path.startswith(settings.MACHINE_PATHS):
        return _check_size(request)
    # A mail provider's proxy fetches the images of all its users. Each is one small row.
    if request.path.startswith("/figures/") and request.method in ("GET", "HEAD"):
        return _check_size(request)
    return _check_size(request) or _check_rate(request) or _check_fields(request)


def _drop_long_headers(environ: dict[str, Any], **_: Any) -> None:
    """Remove over-long headers from a request, and mark it as having had one.

    Django reads the content type and the cookies before any middleware runs, in quadratic time.
    """
    for name in [name for name in environ if name.startswith(("HTTP_", "CONTENT_"))]:
        if len(str(environ[name])) > MAX_HEADER:
            del environ[name]
            environ[_HAD_LONG_HEADER] = True


def _check_size(request: HttpRequest) -> HttpResponse | None:
    if _HAD_LONG_HEADER in request.META:
        limit = f"A header may have {MAX_HEADER:,} characters. Clearing this site's cookies may help."
        return refuse(request, 431, "That request is too large", limit)
    if len(request.path) > MAX_PATH or len(request.META.get("QUERY_STRING", "")) > MAX_QUERY_STRING:
        limit = f"An address may have {MAX_PATH:,} characters, and {MAX_QUERY_STRING:,} after its question mark."
        return refuse(request, 414, "That address is too long", limit)
    largest, limit = body_limit_of(request.path)
    return refuse(request, 413, "That is too large", limit) if _body_bytes(request) > largest else None


def _check_rate(request: HttpRequest) -> HttpResponse | None:
    kind = "api" if is_for_the_api(request) else "page" if request.method in ("GET", "HEAD") else "form"
    size = _body_bytes(request)
    if not limits.is_over_limit(request, kind, 1 + min(size, LARGE_FORM) // BYTES_A_REQUEST):
        return None
    answer = refuse_form if kind == "form" and size <= LARGE_FORM else refuse
    return answer(request, 429, limits.ONE_MOMENT, limits.SLOW_DOWN, retry_after=60)


def _check_fields(request: HttpRequest) -> HttpResponse | None:
    # The API's bodies are JSON, and their shapes have the limits.
    posted = () if is_for_the_api(request) else request.POST.lists()
    for name, values in (*request.GET.lists(), *posted):
        # The search page refuses its own text, since the form of this refusal could send a draft to an address.
        if name == "q" and request.path == reverse("search"):
            continue
        length = length_of(name, values)
        if length > limit_of(name):
            limit = f"The field “{slugify(name[:40])}” may have {limit_of(name):,} characters, and has {length:,}."
            return refuse_form(request, 422 if is_for_the_api(request) else 400, "That is too long", limit)
    return None


def _body_bytes(request: HttpRequest) -> int:
    """The length of the request's body as Django takes it, which reads no further."""
    try:
        return max(0, int(request.META.get("CONTENT_LENGTH", "")))
    except ValueError:
        return 0
