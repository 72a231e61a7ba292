"""The content security policy, HTTPS behind a proxy, and the names that monitors use."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from digest.web.proxies import came_unencrypted


def secure_pages(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that sets each request's scheme and each response's content security policy.

    A proxy that does not name the scheme is taken to have used SITE_URL's, or redirects would loop.
    """

    def secured(request: HttpRequest) -> HttpResponse:
        if settings.SECURE_SSL_REDIRECT:
            request.META[settings.SECURE_PROXY_SSL_HEADER[0]] = "http" if came_unencrypted(request) else "https"
        if request.path.rstrip("/") in settings.MONITOR_PATHS:
            # A monitor asks by a container's name or address, and these answers hold no link.
            request.META["HTTP_HOST"] = "localhost"
        response = get_response(request)
        response.setdefault("Content-Security-Policy", settings.CONTENT_POLICY)
        return response

    return secured
