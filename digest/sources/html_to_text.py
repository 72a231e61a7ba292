"""The plain text of a feed's HTML, which may as well be plain text with a < in it."""

import re
from html import escape, unescape

from digest.sources.formulas import mathml_to_text, subscript, superscript

_TAG = re.compile(r"<!--|<(/?)([a-z][\w:-]{0,30})((?:\s[^<>]{0,5000})?)/?>", re.IGNORECASE)
_NEED_NO_END = {"br", "hr", "img", "p", "li"}
_BLOCKS = {*_NEED_NO_END, "div", "section", "tr", "blockquote", *(f"h{level}" for level in range(1, 7))}
_UNSEEN = {"script", "style", "annotation", "annotation-xml", "figure"}
_MATHML = re.compile(r"<((?:\w+:)?math)[\s>](?:(?!<\1[\s>]).){0,20000}?</\1>", re.IGNORECASE | re.DOTALL)
_BREAK = "\0"


def paragraphs_of(markup: str) -> list[str]:
    markup = _MATHML.sub(lambda formula: escape(mathml_to_text(formula[0])), markup)
    names = {*re.findall(r"</([\w:-]+)", markup.lower()), *_NEED_NO_END, *_UNSEEN}
    pieces = []
    place = 0
    until = ""
    script = ""
    while tag := _TAG.search(markup, place):
        is_end = tag[1]
        full_name = (tag[2] or "").lower()
        attributes = tag[3] or ""
        # "n<k and m>2" is no tag.
        is_tag = not tag[2] or full_name in names or re.search(r"=\s*['\"\w]", attributes)
        if not until:
            pieces.append(_written(unescape(markup[place : tag.start() if is_tag else tag.end()]), script))
        name = full_name.rpartition(":")[2]
        place = tag.end()
        if not tag[2]:
            place = end + 3 if (end := markup.find("-->", place)) >= 0 else len(markup)
        elif until:
            until = "" if is_end and name == until else until
        elif is_tag:
            until = name if name in _UNSEEN and not (is_end or tag[0].endswith("/>")) else ""
            script = ("" if is_end else name) if name in ("sub", "sup") else script
            pieces.append(_BREAK if name in _BLOCKS else "")
    pieces.append("" if until else unescape(markup[place:]))
    return [text for paragraph in "".join(pieces).split(_BREAK) if (text := " ".join(paragraph.split()))]


def line_of(markup: str) -> str:
    return " ".join(paragraphs_of(markup))


def _written(text: str, script: str) -> str:
    """10<sup>5</sup> must not become 105."""
    if not script or not text.strip():
        return text
    if script == "sup":
        return text.replace(text.strip(), superscript(text.strip()))
    # PM2.5 and Vmax are read rightly as they are.
    return text if (lowered := subscript(text)).startswith("_") else lowered
