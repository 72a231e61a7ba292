"""To the provider and back. The protocol makes both steps a GET, so they set cookies and store nothing."""

import logging

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.utils.encoding import iri_to_uri
from django.views.decorators.http import require_GET

from digest.membership.sso.attempts import Attempt
from digest.membership.sso.identities import account_of
from digest.membership.sso.provider import ProviderDownError, SignOnError, error_code
from digest.web.limits import TooMuchWorkError, costly
from digest.web.redirects import own_path
from digest.web.sso import cookies
from digest.web.sso.outcomes import give_up, let_in, sso_page, start_over

log = logging.getLogger(__name__)


@require_GET
@sso_page
def start(request: HttpRequest) -> HttpResponse:
    from digest.membership.sso.code_flow import authorization_address

    destination = iri_to_uri(own_path(request.GET.get("next", "")))
    attempt = Attempt(destination if len(destination) <= cookies.MAX_DESTINATION else "")
    try:
        # A silent provider must not hold every thread.
        with costly(request, "sso"):
            response = HttpResponseRedirect(authorization_address(attempt))
    except (SignOnError, TooMuchWorkError) as error:
        return _failed(request, error, attempt)
    cookies.keep_attempt(request, response, attempt)
    return response


@require_GET
@sso_page
def come_back(request: HttpRequest) -> HttpResponse:
    attempt = cookies.attempt_of(request, request.GET.get("state", ""))
    # Not every provider sends the state with a refusal.
    if "error" in request.GET:
        if attempt and request.GET["error"] != "access_denied":
            log.warning("Single sign-on failed: the provider answered with %s.", error_code(request.GET["error"]))
        why = f"Signing in with {settings.OIDC_NAME} was cancelled or refused."
        response = give_up(request, why, attempt.destination if attempt else "")
    elif attempt and request.GET.get("code"):
        response = _redeem(request, attempt)
    else:
        response = start_over(request)
    if attempt:
        cookies.forget_attempt(response, attempt)
    return response


def _redeem(request: HttpRequest, attempt: Attempt) -> HttpResponse:
    from digest.membership.sso.code_flow import redeem

    try:
        with costly(request, "sso"):
            person = redeem(request.GET["code"], attempt)
    except (SignOnError, TooMuchWorkError) as error:
        return _failed(request, error, attempt)
    # Someone who opened the confirming mail in another browser signs in there, and goes back to its page.
    is_confirming = attempt.destination.startswith(cookies.PATH)
    destination = "" if is_confirming else attempt.destination
    if reader := account_of(person):
        return let_in(request, reader, destination)
    response = redirect(attempt.destination if is_confirming else "sso-link")
    cookies.keep_arrival(response, cookies.Arrival(person, destination))
    return response


def _failed(request: HttpRequest, error: Exception, attempt: Attempt) -> HttpResponse:
    if isinstance(error, TooMuchWorkError):
        return give_up(request, "The site has too many requests just now.", attempt.destination)
    log.warning("Single sign-on failed: %s.", error)
    what = "is not available just now" if isinstance(error, ProviderDownError) else "did not go through"
    return give_up(request, f"Signing in with {settings.OIDC_NAME} {what}.", attempt.destination)
