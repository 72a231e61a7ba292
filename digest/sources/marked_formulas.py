"""The formulas in a publisher's markup. Each may come as MathML, as TeX, or as both side by side."""

import re
from html import escape

from digest.sources.characters import unescape
from digest.sources.formulas import mathml_to_text

# None of these reads past the start of the next of its kind, which keeps the search linear.
_MATHML = r"<(?P<math>(?:\w{1,20}:)?math)[\s>](?:(?!<(?:\w{1,20}:)?math[\s>]).){0,20000}?</(?P=math)>"
_TEX_TAG = r"(?:\w{1,20}:)?tex(?:-math)?"
_TEX = (
    rf"<{_TEX_TAG}(?:\s[^<>]{{0,500}})?>(?P<tagged>(?:(?!<{_TEX_TAG}[\s>]).){{0,20000}}?)</{_TEX_TAG}>|"
    r"\\documentclass(?:(?!\\documentclass).){0,20000}?\\end\{document\}|\$\$[^$<>]{1,2000}\$\$"
)
_FORMULA = re.compile(f"{_MATHML}|{_TEX}", re.IGNORECASE | re.DOTALL)
# A picture of the formula may stand between its two notations.
_BETWEEN_NOTATIONS = re.compile(r"(?>(?:\s|</?(?:\w+:)?(?:inline-graphic|graphic|img)\b[^<>]*>)*)")
_WRAPPERS = (
    *(("<![CDATA[", "]]>"), ("<?CDATA", "?>"), ("$$", "$$"), ("$", "$"), (r"\(", r"\)"), (r"\[", r"\]")),
    *((rf"\begin{{{name}}}", rf"\end{{{name}}}") for name in ("equation", "equation*", "displaymath")),
)


def with_formulas_once(markup: str) -> str:
    """The markup with each formula written once, as text in italics.

    MathML is written as it reads. TeX, where it is all there is, stands between dollar signs.
    """
    pieces: list[str] = []
    place = 0
    unpaired = None
    for found in _FORMULA.finditer(markup):
        between = markup[place : found.start()]
        place = found.end()
        if unpaired and bool(unpaired["math"]) != bool(found["math"]) and _BETWEEN_NOTATIONS.fullmatch(between):
            pieces[-1] = (
                (_formula_in_italics(found) or pieces[-1])
                if found["math"]
                else (pieces[-1] or _formula_in_italics(found))
            )
            unpaired = None
        else:
            pieces += [between, _formula_in_italics(found)]
            unpaired = found
    return "".join(pieces) + markup[place:]


def _formula_in_italics(found: re.Match[str]) -> str:
    if found["math"]:
        text = mathml_to_text(found[0])
    else:
        text = _delimited(unescape(found[0] if found["tagged"] is None else found["tagged"]))
    return f"<i>{escape(text)}</i>" if text else ""


def _delimited(tex: str) -> str:
    tex = tex.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0].strip()
    for opening, closing in _WRAPPERS:
        if tex.startswith(opening) and tex.endswith(closing) and not (opening == "$" and "$" in tex[1:-1]):
            tex = tex[len(opening) : -len(closing)].strip()
    return f"${tex}$" if tex and not re.search(r"(?<!\\)\$", tex) else tex
