"""The Jinja2 environment of pages and mail."""

import textwrap
from functools import lru_cache
from typing import Any

import jinja2
from django.conf import settings
from django.forms import BoundField
from django.template import engines
from django.templatetags.static import static
from django.utils import timezone
from jinja2.utils import urlize
from markupsafe import Markup, escape

from accounts.languages import direction_of
from digest.rendering.css_inlining import InliningLoader
from digest.rendering.links import path_of, site_link
from digest.rendering.wording import (
    byline,
    counted,
    credits_of,
    day_of,
    field_of,
    listed,
    long_date,
    notes_of,
    short_date,
    signals_of,
    venue_of,
    weekday_date,
)
from digest.site_details.details import letterhead
from digest.sources.identifiers import spelled


def create(**options: Any) -> jinja2.Environment:
    options.update(
        loader=InliningLoader(settings.TEMPLATE_DIR),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment = jinja2.Environment(**options)
    environment.globals.update(static=static, url=path_of, site_link=site_link, options=_options, now=timezone.now)
    environment.globals.update(site_name=lambda: settings.SITE_NAME, letterhead=letterhead)
    environment.filters.update(
        byline=byline, counted=counted, long_date=long_date, short_date=short_date, credits=credits_of, wrap=_wrap
    )
    environment.filters.update(
        prose=_prose, venue=venue_of, field=field_of, signals=signals_of, listed=listed, day=day_of, spelled=spelled
    )
    environment.filters.update(
        notes=notes_of, width_within=_width_within, weekday_date=weekday_date, direction=direction_of
    )
    return environment


def render(template: str, **context: Any) -> str:
    return _template(template).render(context)


def macros_of(template: str) -> Any:
    return _template(template).module


def _template(name: str) -> jinja2.Template:
    return engines["jinja2"].env.get_template(name)  # type: ignore[attr-defined, no-any-return]


@lru_cache(maxsize=16)
def _prose(text: str) -> Markup:
    """Plain text as HTML, with its line breaks and its web addresses as links."""
    return Markup("<br>\n".join(urlize(line) for line in text.splitlines()))


def _width_within(figure: Any, width: int, height: int) -> int:
    """The figure's width when it is fitted into a box of that size. It is never enlarged."""
    return int(min(figure.width, width, figure.width * height // figure.height))


def _options(field: BoundField) -> Markup:
    """The <option> elements of a field's choices. Django's own widget takes 50 ms over 600 time zones."""
    chosen = f'value="{escape(field.value())}"'
    choices = tuple(field.field.choices)  # type: ignore[attr-defined]
    return Markup(_all_options(choices).replace(chosen, f"{chosen} selected", 1))


@lru_cache(maxsize=16)
def _all_options(choices: tuple[tuple[object, str], ...]) -> str:
    return "".join(f'<option value="{escape(value)}">{escape(label)}</option>' for value, label in choices)


@lru_cache(maxsize=8_000)  # Many readers get the same paper.
def _wrap(text: str) -> str:
    return textwrap.fill(text, 76, break_long_words=False, break_on_hyphens=False)
