"""Saying no in the form that the asker can use: an object for the API, a line for htmx, and otherwise a page."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django_htmx.http import reswap

from accounts.admission import NOT_ADMITTED
from digest.web.input_limits import USUAL_FIELD
from digest.web.pages import notice, page
from digest.web.redirects import own_path

# These fields are never shown again.
SECRETS = ("password", "old_password", "password1", "password2", "new_password1", "new_password2", "webhook", "key")
_API_ERRORS = {
    400: "That request could not be read.",
    404: "There is nothing at this address. /api/v1/openapi.json lists what there is.",
    405: "This address does not take that method.",
    500: "The site failed, and has logged the cause.",
}


def is_for_the_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def refuse(request: HttpRequest, status: int, heading: str, why: str, retry_after: int = 0) -> HttpResponse:
    response: HttpResponse
    if is_for_the_api(request):
        response = JsonResponse({"detail": why}, status=status)
    elif request.headers.get("HX-Request"):
        # The page stays as it is, and its script shows plain text in the line for trouble.
        response = reswap(HttpResponse(why, "text/plain; charset=utf-8", status), "none")
    else:
        response = notice(request, heading, why, status=status)
    return _to_retry(response, retry_after)


def refuse_form(request: HttpRequest, status: int, heading: str, why: str, retry_after: int = 0) -> HttpResponse:
    """Refuse a form with a page that has what was typed, to be corrected and sent again.

    It keeps the CSRF token that came, so that another site's form gains nothing by being refused.
    """
    if is_for_the_api(request) or request.headers.get("HX-Request"):
        return refuse(request, status, heading, why, retry_after)
    sent = request.POST if request.method == "POST" else request.GET
    fields = [(name, value) for name, values in sent.lists() for value in values]
    has_secret = any(value for name, value in fields if name in SECRETS)
    action = own_path(request.get_full_path() if request.method == "POST" else request.path)
    if has_secret or request.FILES or not action:
        return refuse(request, status, heading, f"{why} Go back to the form to send it again.", retry_after)
    response = page(
        request, "refused_form", status, heading=heading, why=why, action=action, fields=fields, long=USUAL_FIELD
    )
    return _to_retry(response, retry_after)


def not_admitted(request: HttpRequest) -> HttpResponse:
    """For the holder of a mailed link whose address has no place on a private site."""
    return refuse(request, 403, "This link no longer works", NOT_ADMITTED)


def api_errors_as_objects(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that turns the errors that Django answers itself into JSON objects, for requests to the API."""

    def answer(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code >= 400 and is_for_the_api(request) and "json" not in response["Content-Type"]:
            detail = _API_ERRORS.get(response.status_code, f"{response.reason_phrase}.")
            response.content = JsonResponse({"detail": detail}).content
            response["Content-Type"] = "application/json"
            response["Content-Length"] = len(response.content)
        return response

    return answer


def _to_retry(response: HttpResponse, seconds: int) -> HttpResponse:
    if seconds:
        response["Retry-After"] = seconds
    return response
