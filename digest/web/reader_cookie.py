"""Which reader a browser belongs to. The cookie is apart from the admin's session, and outlasts it."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from accounts import access
from accounts.models import Subscriber
from accounts.tokens import Purpose

COOKIE = "reader"
COOKIE_LIFE = timedelta(days=365)

View = Callable[..., HttpResponse]


class HtmxRequest(HttpRequest):
    """For type checking: django-htmx's middleware adds this to every request."""

    htmx: HtmxDetails


def reader_of(request: HttpRequest) -> Subscriber | None:
    known = vars(request)
    if "reader" not in known:
        known["reader"] = access.holder_of(request.COOKIES.get(COOKIE, ""), Purpose.BROWSER)
    reader: Subscriber | None = known["reader"]
    return reader


def signed_in(response: HttpResponse, reader: Subscriber) -> HttpResponse:
    key = access.key_of(reader, Purpose.BROWSER)
    # Lax, since a vote link is opened from a mail on another site.
    response.set_cookie(COOKIE, key, COOKIE_LIFE, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax")
    return response


def signed_out(response: HttpResponse) -> HttpResponse:
    response.delete_cookie(COOKIE, samesite="Lax")
    return response


def for_reader(view: View) -> View:
    """Hands the view the signed-in reader after the request, and sends anyone else to sign in."""

    @never_cache
    @wraps(view)
    def guarded(request: HtmxRequest, **arguments: Any) -> HttpResponse:
        if reader := reader_of(request):
            return view(request, reader, **arguments)
        return HttpResponseClientRedirect(reverse("sign-in")) if request.htmx else redirect("sign-in")

    return guarded
