"""Addresses of the site's pages."""

from functools import lru_cache

from django.conf import settings
from django.urls import reverse


def site_link(route: str, *arguments: object) -> str:
    return f"{settings.SITE_URL}{path_of(route, *arguments)}"


def token_link(route: str, token: str) -> str:
    """The link to a route that ends in a token. Each reader's differs, so `site_link` would work it out every time."""
    return site_link(route, "-").removesuffix("-") + token


@lru_cache(maxsize=2_000, typed=True)
def path_of(route: str, *arguments: object) -> str:
    return reverse(route, args=arguments)
