"""The two ends of single sign-on: in, or back to the page that offers a mailed link."""

from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from accounts.admission import NOT_ADMITTED, is_admitted
from accounts.models import Subscriber
from digest.web.reader_cookie import reader_of, signed_in
from digest.web.redirects import View, sign_in_path_to
from digest.web.sso import cookies


def sso_page(view: View) -> View:
    """A decorator for a view that exists only while single sign-on is set up."""

    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        return view(request, **arguments)

    return guarded


def let_in(request: HttpRequest, reader: Subscriber, destination: str) -> HttpResponse:
    if not is_admitted(reader):
        messages.error(request, NOT_ADMITTED)
        return redirect("home")
    if reader_of(request) not in (None, reader):
        messages.success(request, f"This browser is now signed in as {reader.email}.")
    response = redirect(destination or "my-page")
    cookies.forget_arrival(response)
    return signed_in(response, reader)


def give_up(request: HttpRequest, why: str, destination: str = "") -> HttpResponse:
    if reader := reader_of(request):
        messages.error(request, f"{why} You are still signed in as {reader.email}.")
        return redirect("my-account")
    messages.error(request, f"{why} Try again, or get a link by mail.")
    return redirect(sign_in_path_to("" if destination.startswith(cookies.PATH) else destination))


def start_over(request: HttpRequest) -> HttpResponse:
    """Answer Back, a reload or an old tab, whose step is done or has expired."""
    if reader := reader_of(request):
        messages.success(request, f"You are signed in already, as {reader.email}.")
        return redirect("my-page")
    return give_up(request, "That sign-in has expired, or was begun in another browser.")
