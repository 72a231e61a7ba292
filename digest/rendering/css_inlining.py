"""Inline the mail stylesheet into each mail template as it is loaded.

premailer takes tens of milliseconds, so it sees each layout and card once, and never a reader's or a paper's text.
"""

import re
from collections.abc import Callable

import jinja2

STYLESHEET = "email/mail.css"
_JINJA_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)


class InliningLoader(jinja2.FileSystemLoader):
    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source, path, is_current = super().get_source(environment, template)
        if template.startswith("email/") and template.endswith(".html"):
            source = inline_css(source, super().get_source(environment, STYLESHEET)[0])
        return source, path, is_current


def inline_css(source: str, css: str) -> str:
    from premailer import Premailer

    # Plain words stand in for Jinja's tags, which an HTML parser would escape.
    tags: list[str] = []

    def set_aside(tag: re.Match[str]) -> str:
        tags.append(tag[0])
        return f"jinja{len(tags) - 1}tag"

    html = _JINJA_TAG.sub(set_aside, source)
    is_fragment = "<html" not in html
    inliner = Premailer(
        # cssutils would fetch these in spite of allow_network.
        css_text=re.sub(r"@import[^;]*;", "", css),
        allow_network=False,
        strip_important=False,
        disable_validation=True,
        disable_leftover_css=True,
        disable_link_rewrites=True,
    )
    inlined: str = inliner.transform(f"<html><body>{html}</body></html>" if is_fragment else html, pretty_print=False)
    if is_fragment:
        inlined = inlined.partition("<body>")[2].rpartition("</body>")[0]
    return re.sub(r"jinja(\d+)tag", lambda word: tags[int(word[1])], inlined)
