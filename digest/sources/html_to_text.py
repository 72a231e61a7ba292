"""The plain text of a publisher's HTML or JATS, which may as well be plain text with a < in it."""

import re
from collections.abc import Iterator

from digest.sources.characters import unescape
from digest.sources.formulas import subscript, superscript
from digest.sources.lost_spaces import ITALICS, OTHER_EMPHASIS, Run, spaced, spaced_at_scripts
from digest.sources.marked_formulas import with_formulas_once

_TAG = re.compile(r"<!--|<(/?)([a-z][\w:-]{0,30})((?:\s[^<>]{0,5000})?)/?>", re.IGNORECASE)
_NEED_NO_END = {"br", "hr", "img", "p", "li"}
_BLOCKS = {*_NEED_NO_END, *"div section tr blockquote break disp-formula h1 h2 h3 h4 h5 h6".split()}
_UNSEEN = {"script", "style", "annotation", "annotation-xml", "figure"}
_EMPHASIS = {*ITALICS, *OTHER_EMPHASIS}
# Springer and IEEE write a subscript as <inf>.
_SCRIPTS = {"sub", "inf", "sup"}
_FORMULA_PARTS = (
    "inline-formula formula alternatives tex tex-math math semantics annotation mrow mi mn mo mtext mstyle msub msup "
    "msubsup mfrac msqrt mroot mover munder munderover mfenced mmultiscripts"
).split()
_KNOWN_TAGS = {*_BLOCKS, *_EMPHASIS, *_SCRIPTS, *_FORMULA_PARTS, *"a span font small ul ol sec title".split()}
_OPENING = "&(?:lt|#0?60|#x3c);"
_ESCAPED_TAG = re.compile(
    rf"{_OPENING}(/?)([a-z][\w:-]{{0,30}})(\s[\w:-]{{1,30}}=(?:(?!{_OPENING})[^<>]){{0,1000}}?)?(\s?/)?"
    r"(?:&(?:gt|#0?62|#x3e);|>)",
    re.IGNORECASE,
)
_ESCAPED_TWICE = re.compile(r"&(?:amp;){1,3}(#\d{2,6};|#x[0-9a-fA-F]{2,5};|\w{2,10};)")
# Crossref may set each tag on an indented line of its own, which is no space beside a sign or a subscript.
_INDENTATION = re.compile(
    r"(?<=>)\n[ \t]{2,}+(?=[,.;:)\]]|[-‐]\w)|(?<=[(\[/‐-])\n[ \t]{2,}+(?=<)|"
    r"\n[ \t]{2,}+(?=<(?:jats:)?sub>)|(?<=\d)\n[ \t]{2,}+(?=<(?:jats:)?sup>)"
)
_BREAK = "\0"


def paragraphs_of(markup: str) -> list[str]:
    runs: list[tuple[list[str], str]] = [([], "")]
    script = ""
    markup = spaced_at_scripts(_INDENTATION.sub("", _with_tags_unescaped(markup)))
    for text, name, is_end in _texts_and_tags(with_formulas_once(markup)):
        pieces, emphasis = runs[-1]
        pieces.append(_raised_or_lowered(text, script) + _BREAK * (name in _BLOCKS))
        if name in _SCRIPTS:
            script = "" if is_end else name
        elif is_end and name == emphasis:
            runs.append(([], ""))
        elif name in _EMPHASIS and not (is_end or emphasis or script):
            runs.append(([], name))
    whole = spaced([Run("".join(pieces), emphasis) for pieces, emphasis in runs])
    return [text for paragraph in whole.split(_BREAK) if (text := " ".join(paragraph.split()))]


def line_of(markup: str) -> str:
    return " ".join(paragraphs_of(markup))


def _with_tags_unescaped(markup: str) -> str:
    """The markup with its escaped tags made real, if they have a known name and are both opened and closed.

    So "the &lt;b&gt; tag" and "a mean &lt;p&gt;" stay text.
    """
    markup = _ESCAPED_TWICE.sub(r"&\1", markup)
    seen = {(tag[1], tag[2].lower()) for tag in _ESCAPED_TAG.finditer(markup)}

    def restored(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        is_known = name in _KNOWN_TAGS or name.startswith(("jats:", "mml:"))
        is_whole = {("", name), ("/", name)} <= seen or tag[4] or name == "br"
        return unescape(tag[0]) if is_known and is_whole else tag[0]

    return _ESCAPED_TAG.sub(restored, markup)


def _texts_and_tags(markup: str) -> Iterator[tuple[str, str, bool]]:
    """Each text that is seen, with the name of the tag that follows it, and whether that is an end tag."""
    names = {*re.findall(r"</([\w:-]+)", markup.lower()), *_NEED_NO_END, *_UNSEEN}
    place = 0
    until = ""
    while tag := _TAG.search(markup, place):
        is_end = bool(tag[1])
        is_empty = tag[0].endswith("/>")
        full_name = (tag[2] or "").lower()
        name = full_name.rpartition(":")[2]
        # "n<k and m>2" is no tag.
        is_tag = not name or full_name in names or is_empty or re.search(r"=\s*['\"\w]", tag[3] or "")
        if until:
            until = "" if is_end and name == until else until
        elif is_tag:
            yield unescape(markup[place : tag.start()]), name, is_end or is_empty
            until = name if name in _UNSEEN and not (is_end or is_empty) else ""
        else:
            yield unescape(markup[place : tag.end()]), "", False
        place = tag.end()
        if not tag[2]:
            place = end + 3 if (end := markup.find("-->", place)) >= 0 else len(markup)
    yield "" if until else unescape(markup[place:]), "", False


def _raised_or_lowered(text: str, script: str) -> str:
    """The text raised or lowered as `script` says, so that 10<sup>5</sup> does not become 105."""
    if not script or not text.strip():
        return text
    if script == "sup":
        return text.replace(text.strip(), superscript(text.strip()))
    # PM2.5 and Vmax are read rightly as they are.
    return text if (lowered := subscript(text)).startswith("_") else lowered
