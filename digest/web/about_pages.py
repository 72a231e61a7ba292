"""What the site says of itself: the About page, the help, the privacy page and the logo."""

from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from digest.site_details.details import current_details
from digest.site_details.models import Logo
from digest.web.help_text import readers_help
from digest.web.pages import page
from digest.web.privacy_facts import privacy_facts

LOGO_KEPT = timedelta(days=30)


@require_safe
def about(request: HttpRequest) -> HttpResponse:
    return page(request, "about", about=current_details().about)


@require_safe
def help_page(request: HttpRequest) -> HttpResponse:
    return page(request, "help", help=readers_help())


@require_safe
def privacy(request: HttpRequest) -> HttpResponse:
    return page(request, "privacy", **privacy_facts())


@require_safe
def logo(request: HttpRequest) -> HttpResponse:
    stored = get_object_or_404(Logo)
    response = HttpResponse(bytes(stored.content), stored.content_type)
    if request.GET.get("v") == stored.version:
        patch_cache_control(response, public=True, max_age=int(LOGO_KEPT.total_seconds()))
    return response
