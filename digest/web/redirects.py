"""Where a browser goes next. Only paths of this site are followed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode

MAX_PATH = 4_000

View = Callable[..., HttpResponse]


def own_path(wanted: str) -> str:
    """The wanted path if it is one on this site, and otherwise empty."""
    is_path = wanted.startswith("/") and wanted.isprintable() and len(wanted) <= MAX_PATH
    return wanted if is_path and url_has_allowed_host_and_scheme(wanted, None) else ""


def go_back(request: HttpRequest) -> HttpResponse:
    """Redirect to the page that a small form was on, or else to My page."""
    return redirect(own_path(request.POST.get("next", "")) or "my-page")


def sign_in_path(request: HttpRequest) -> str:
    """The path of the sign-in page, from which a mailed link leads back to the page that was wanted."""
    return sign_in_path_to(request.POST.get("next") or request.get_full_path())


def sign_in_path_to(wanted: str) -> str:
    if own_path(wanted) in ("", reverse("my-page")):
        return reverse("sign-in")
    return f"{reverse('sign-in')}?{urlencode({'next': wanted})}"


def posted_from(route: str) -> Callable[[View], View]:
    """A decorator for a view that takes only POST, which redirects any other request to `route`.

    A refused form leaves a browser at its address, so GET leads to the form.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            return view(request, **arguments) if request.method == "POST" else redirect(route)

        return guarded

    return decorate
