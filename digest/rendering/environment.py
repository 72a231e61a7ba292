"""The Jinja2 environment of pages and mail, and the helpers their templates share."""

import textwrap
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

import jinja2
from django.conf import settings
from django.forms import BoundField
from django.template import engines
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from jinja2.utils import urlize
from markupsafe import Markup, escape

from digest.rendering.inlining import InliningLoader

NAMED_AUTHORS = 3


def create(**options: Any) -> jinja2.Environment:
    options.update(
        loader=InliningLoader(settings.TEMPLATE_DIR),
        autoescape=jinja2.select_autoescape(["html", "xml"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment = jinja2.Environment(**options)
    environment.globals.update(static=static, url=_url, site_link=site_link, options=_options, now=timezone.now)
    environment.filters.update(
        byline=byline, counted=counted, long_date=long_date, short_date=short_date, credits=credits_of, wrap=_wrap
    )
    environment.filters.update(prose=_prose, venue=venue_of)
    return environment


def render(template: str, **context: Any) -> str:
    return _template(template).render(context)


def macros_of(template: str) -> Any:
    return _template(template).module


def _template(name: str) -> jinja2.Template:
    return engines["jinja2"].env.get_template(name)  # type: ignore[attr-defined, no-any-return]


def site_link(route: str, *arguments: object) -> str:
    return f"{settings.SITE_URL}{_url(route, *arguments)}"


def token_link(route: str, token: str) -> str:
    """For a route that ends in a token. Each reader's is another, so `site_link` would work it out every time."""
    return site_link(route, "-").removesuffix("-") + token


def byline(authors: Sequence[str]) -> str:
    # Libraries write names as "Family, Given".
    comma = "; " if any("," in name for name in authors[: NAMED_AUTHORS + 1]) else ", "
    if len(authors) > NAMED_AUTHORS + 1:
        return f"{comma.join(authors[:NAMED_AUTHORS])} and {len(authors) - NAMED_AUTHORS:,} others"
    return comma.join(authors)


def credits_of(paper: Any) -> str:
    """Who a paper is by, with whichever parts are known."""
    return " · ".join(
        filter(None, [byline(paper.authors), paper.organisation, venue_of(paper), "Fictional sample" * paper.is_sample])
    )


def venue_of(paper: Any) -> str:
    venue = textwrap.shorten(paper.venue, 80, placeholder="…")
    return f"Accepted by {venue}" if paper.standing == paper.Standing.ACCEPTED else venue


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def long_date(day: date) -> str:
    return f"{day:%A}, {day.day} {day:%B %Y}"


def short_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


@lru_cache(maxsize=16)
def _prose(text: str) -> Markup:
    """Plain text as HTML, with its line breaks and its web addresses as links."""
    return Markup("<br>\n".join(urlize(line) for line in text.splitlines()))


def _options(field: BoundField) -> Markup:
    """Django's own widget takes 50 ms over 600 time zones."""
    chosen = f'value="{escape(field.value())}"'
    choices = tuple(field.field.choices)  # type: ignore[attr-defined]
    return Markup(_all_options(choices).replace(chosen, f"{chosen} selected", 1))


@lru_cache(maxsize=16)
def _all_options(choices: tuple[tuple[object, str], ...]) -> str:
    return "".join(f'<option value="{escape(value)}">{escape(label)}</option>' for value, label in choices)


@lru_cache(maxsize=2_000, typed=True)
def _url(route: str, *arguments: object) -> str:
    return reverse(route, args=arguments)


@lru_cache(maxsize=8_000)  # Many readers get the same paper.
def _wrap(text: str) -> str:
    return textwrap.fill(text, 76, break_long_words=False, break_on_hyphens=False)
