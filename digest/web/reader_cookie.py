"""Which reader a browser belongs to. The cookie is apart from the admin's session, and outlasts it."""

from datetime import timedelta
from functools import wraps
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from accounts import access
from accounts.models import Subscriber
from accounts.tokens import Purpose
from digest.labs.models import Member
from digest.outbox.models import Delivery
from digest.web.redirects import View, sign_in_path

COOKIE = "reader"
COOKIE_LIFE = timedelta(days=365)


class HtmxRequest(HttpRequest):
    """A request with `htmx`, for type checking: django-htmx's middleware adds that to every request."""

    htmx: HtmxDetails


def reader_of(request: HttpRequest) -> Subscriber | None:
    known = vars(request)
    if "reader" not in known:
        known["reader"] = access.holder_of(request.COOKIES.get(COOKIE, ""), Purpose.BROWSER)
    reader: Subscriber | None = known["reader"]
    return reader


def has_lab(request: HttpRequest) -> bool:
    known = vars(request)
    if "has_lab" not in known:
        reader = reader_of(request)
        known["has_lab"] = reader is not None and Member.objects.filter(subscriber=reader).exists()
    return bool(known["has_lab"])


def may_browse(request: HttpRequest) -> bool:
    """Whether the asker may see the catalogue. Staff may, since the dashboard links to it."""
    # A request that is refused early, such as for its host, has no user yet.
    user = getattr(request, "user", None)
    return not settings.PRIVATE_SITE or reader_of(request) is not None or bool(user and user.is_staff)


def signed_in(response: HttpResponse, reader: Subscriber, by: Delivery | None = None) -> HttpResponse:
    """Set the cookie that signs the browser in as this reader, and return the response.

    The browser is named after the mail whose link let it in, so that it can be signed out alone.
    """
    key = access.key_of(reader, Purpose.BROWSER, (by.uid if by else uuid4()).hex[:16])
    # Lax, since a vote link is opened from a mail on another site.
    response.set_cookie(COOKIE, key, COOKIE_LIFE, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax")
    return response


def signed_out(response: HttpResponse) -> HttpResponse:
    response.delete_cookie(COOKIE, samesite="Lax")
    return response


def after_deletion(request: HttpRequest) -> HttpResponse:
    messages.success(request, "Your account and its data are deleted.")
    return signed_out(redirect("home"))


def for_reader(view: View) -> View:
    """Hands the view the signed-in reader after the request, and sends anyone else to sign in."""

    @never_cache
    @wraps(view)
    def guarded(request: HtmxRequest, **arguments: Any) -> HttpResponse:
        if reader := reader_of(request):
            return view(request, reader, **arguments)
        return send_to_sign_in(request)

    return guarded


def send_to_sign_in(request: HttpRequest) -> HttpResponse:
    is_htmx = bool(HtmxDetails(request))
    if request.method == "POST":
        # The second tap on "Delete everything" still carries the cookie.
        if not is_htmx and access.was_holder_deleted(request.COOKIES.get(COOKIE, ""), Purpose.BROWSER):
            return after_deletion(request)
        messages.error(request, "That was not done, because this browser is signed out.")
    return (HttpResponseClientRedirect if is_htmx else HttpResponseRedirect)(sign_in_path(request))
