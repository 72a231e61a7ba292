"""The API as a whole. Every error is an object with one sentence, in `detail`."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI, errors

from digest.api import collections, following, labs, me, public, reading_list
from digest.papers.looking_up import NoPaperError
from digest.web.any_paper import NotSignedInError, status_of
from digest.web.limits import OverRateError

# Without the page of documentation, which would load another site's scripts.
api = NinjaAPI(title=settings.SITE_NAME, version="1", docs_url=None, urls_namespace="api")
api.add_router("", public.router)
api.add_router("/me", me.router)
api.add_router("/me", reading_list.router)
api.add_router("/me", collections.router)
api.add_router("/me", following.router)
api.add_router("/me", labs.router)


def _problem(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    response = api.create_response(request, {"detail": detail}, status=status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        response["Retry-After"] = 60
    return response


@api.exception_handler(errors.HttpError)
def _refused(request: HttpRequest, error: errors.HttpError) -> HttpResponse:
    return _problem(request, error.status_code, str(error))


@api.exception_handler(OverRateError)
def _too_often(request: HttpRequest, error: OverRateError) -> HttpResponse:
    return _problem(request, 429, str(error))


@api.exception_handler(NoPaperError)
def _no_paper(request: HttpRequest, error: NoPaperError) -> HttpResponse:
    advice = " With a reader's token, it is looked up." if isinstance(error, NotSignedInError) else ""
    return _problem(request, status_of(error), f"{error}{advice}")


@api.exception_handler(errors.AuthenticationError)
def _without_token(request: HttpRequest, error: Exception) -> HttpResponse:
    return _problem(request, 401, "Make a token on My page, and send it as “Authorization: Bearer TOKEN”.")


@api.exception_handler(errors.ValidationError)
def _misshapen(request: HttpRequest, error: errors.ValidationError) -> HttpResponse:
    return _problem(request, 422, "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors[:5]))


@api.exception_handler(ValidationError)
def _not_allowed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return _problem(request, 400, " ".join(error.messages))


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Exception) -> HttpResponse:
    return _problem(request, 404, "There is no such paper, topic, watch, collection or lab.")
