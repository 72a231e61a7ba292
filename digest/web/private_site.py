"""What PRIVATE_SITE closes: every route that is not listed here."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import ResolverMatch
from django.utils.cache import add_never_cache_headers

from digest.papers.pasted_abstracts import is_long
from digest.web.askers import api_token_of
from digest.web.reader_cookie import may_browse, send_to_sign_in
from digest.web.redirects import sign_in_path_to
from digest.web.refusals import is_for_the_api, refuse

# By the route's name.
OPEN_ROUTES = {
    # A visitor gets a front page without papers.
    *("home", "robots"),
    # Mail links to both, and people read the first before they join.
    *("privacy", "logo"),
    # It is the same on every site, and says how to sign in.
    "help",
    # A mail program has no cookie, and an image's name cannot be guessed.
    "figure",
    *("sign-in", "sign-in-sent", "sign-out", "sso-start", "sso-return", "sso-link", "sso-sent"),
    # Each needs the token of a mail, and shows no papers but that mail's.
    *("sign-in-link", "sso-confirm", "confirm", "new-address", "join-lab"),
    *("edition", "vote", "save-from-mail", "unsubscribe", "stop-alerts", "ask-from-mail"),
    # Each checks a key or a secret of its own.
    *("private-feed", "lab-feed", "mail-events"),
}
# These are open only if SIGNUP_DOMAINS lets someone sign up.
SIGN_UP_ROUTES = {"subscribe", "check-your-inbox", "preview"}
# By the route's beginning. The admin has its own login, and the metrics their own token.
OPEN_PATTERNS = ("admin/", "metrics", "^healthz")

_NEEDS_A_TOKEN = "This site is private. Make a token on My page, and send it as “Authorization: Bearer TOKEN”."
_SIGNED_OUT = "That was not done, because this browser is signed out. Reload the page to sign in."


def is_open(route: ResolverMatch) -> bool:
    if route.view_name in SIGN_UP_ROUTES:
        return bool(settings.SIGNUP_DOMAINS)
    return route.view_name in OPEN_ROUTES or route.route.startswith(OPEN_PATTERNS)


def turn_away(request: HttpRequest) -> HttpResponse | None:
    """The answer for someone who may not have this route; None if they may."""
    if not settings.PRIVATE_SITE or (request.resolver_match and is_open(request.resolver_match)):
        return None
    is_for_a_program = is_for_the_api(request) or request.path.startswith("/feeds/")
    if may_browse(request) or (is_for_a_program and api_token_of(request)):
        return None
    if is_for_the_api(request):
        response = refuse(request, 401, "", _NEEDS_A_TOKEN)
    elif is_for_a_program:
        advice = "This site is private. Your own feed's address is on My page, under Account."
        response = HttpResponse(advice, "text/plain; charset=utf-8", 401)
    elif request.headers.get("HX-Request"):
        response = refuse(request, 401, "", _SIGNED_OUT)
    elif is_long(request.GET.get("q", "")):
        # It may be a draft, which must not be copied into the address that leads back.
        response = redirect(sign_in_path_to(request.path))
    else:
        response = send_to_sign_in(request)
    if response.status_code == 401:
        response["WWW-Authenticate"] = "Bearer"
    add_never_cache_headers(response)
    return response
