"""The readers' help as HTML. `templates/web/help.md` is a link to `docs/help.md`, so the two cannot differ."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from django.conf import settings
from django.utils.text import slugify
from markdown_it import MarkdownIt
from markupsafe import Markup


class Help(NamedTuple):
    # The id and the words of each main heading.
    contents: list[tuple[str, str]]
    # All that follows the title.
    html: Markup


@cache
def readers_help() -> Help:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    _, _, text = (settings.TEMPLATE_DIR / "web/help.md").read_text(encoding="utf-8").partition("\n")
    tokens = markdown.parse(text)
    contents = []
    for opening, words in pairwise(tokens):
        if opening.type == "heading_open":
            opening.attrSet("id", slugify(words.content))
            if opening.tag == "h2":
                contents.append((slugify(words.content), words.content))
    return Help(contents, Markup(markdown.renderer.render(tokens, markdown.options, {})))
