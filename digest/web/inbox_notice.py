"""“Check your inbox” names the address, so that a typing error shows. A cookie carries it, to keep it out of logs."""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

COOKIE = "asked"
COOKIE_LIFE = timedelta(hours=1)


def redirect_naming(address: str, route: str) -> HttpResponse:
    response = redirect(route)
    is_secure = settings.SESSION_COOKIE_SECURE
    response.set_signed_cookie(
        COOKIE, address, max_age=COOKIE_LIFE, path=response["Location"], secure=is_secure, httponly=True, samesite="Lax"
    )
    return response


def named_address(request: HttpRequest) -> str:
    return request.get_signed_cookie(COOKIE, "", max_age=COOKIE_LIFE) or "that address"
