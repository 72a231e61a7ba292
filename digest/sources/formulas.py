"""How a formula is written on one line of plain text without changing what it says. Reads MathML too."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

from lxml import etree

from digest.sources.safe_xml import Element

_SUPERSCRIPTS = dict(zip("0123456789+-−–=()ni∘′*∗†", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ°′**†", strict=True))
_SUBSCRIPTS = dict(zip("0123456789+-−=()⊙", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎⊙", strict=True))
_ALREADY_RAISED = ("st", "nd", "rd", "th", "®", "™", "©", "°")
_ACCENTS = {
    **dict.fromkeys("~˜∼\u0303", "\N{COMBINING TILDE}"),
    **dict.fromkeys("^ˆ\u0302", "\N{COMBINING CIRCUMFLEX ACCENT}"),
    **dict.fromkeys("¯‾―_\u0304\u0305", "\N{COMBINING OVERLINE}"),
    **dict.fromkeys("˙.\u0307", "\N{COMBINING DOT ABOVE}"),
    **dict.fromkeys("→\u20d7", "\N{COMBINING RIGHT ARROW ABOVE}"),
}
_MAX_NESTING = 40
_RAISED = "".join(sorted(set(_SUPERSCRIPTS.values()) - set("°′*†")))
# A number, a letter with its subscript, or a word or unit.
_ONE_FACTOR = re.compile(r"[\d.]+|[^\W\d_][\u0300-\u036f]*(?:_\w+|[₀-₉]+)?|[^\W\d_]{4,}|Hz")


class Shape(Enum):
    """Those parts of a formula whose end no longer shows once they are on one line."""

    FRACTION = auto()
    ROOT = auto()
    SCRIPT = auto()


_SHAPES = {
    "mfrac": Shape.FRACTION,
    **dict.fromkeys(("msqrt", "mroot"), Shape.ROOT),
    **dict.fromkeys(("msup", "msub", "msubsup", "munder", "munderover"), Shape.SCRIPT),
}


def side_by_side(parts: Sequence[tuple[str, Shape | None]]) -> str:
    """Join a formula's parts so that none runs into its neighbour: "(1/2)n", "(√n)m" and "2^k n"."""
    parts = [part for part in parts if part[0]]
    written = []
    for place, (text, shape) in enumerate(parts):
        before = parts[place - 1][0][-1] if place else ""
        after = "".join(later[:2] for later, _ in parts[place + 1 : place + 3]) if shape else ""
        if shape is Shape.SCRIPT:
            is_open = _starts_factor(after) and re.search(r"[\^_][\w.\u0300-\u036f]{1,40}$", text[-41:])
            written.append(f"{text} " if is_open else text)
        else:
            written.append(f"({text})" if shape and _needs_brackets(text, shape, before, after) else text)
    return "".join(written)


def _needs_brackets(text: str, shape: Shape, before: str, after: str) -> bool:
    if after.startswith(("^", "!", *_RAISED)):
        return True
    if shape is Shape.FRACTION:
        return before.isdecimal() or before == "/" or bool(re.match(r"\s*(?:[\w(\[√∑∫∏∂∇]|\|\w)", after))
    has_degree = not text.startswith("√")
    return (has_degree and before.isalnum()) or (not text.endswith(")") and _starts_factor(after))


def _starts_factor(text: str) -> bool:
    return (text[:1].isalpha() or text[:1].isdecimal()) and text[0] not in _RAISED


def grouped(text: str) -> str:
    """The text in brackets, unless it reads as one thing without them."""
    is_one = re.fullmatch(r"√?[\w.\u0300-\u036f]*|.|√?\((?:[^()]|\([^()]*\))*\)", text)
    return text if is_one else f"({text})"


def superscript(text: str) -> str:
    return text if text in _ALREADY_RAISED else _script("^", _SUPERSCRIPTS, text)


def subscript(text: str) -> str:
    return _script("_", _SUBSCRIPTS, text)


def _script(mark: str, glyphs: dict[str, str], text: str) -> str:
    tight = "".join(text.split())
    if set(tight) <= set(glyphs):
        return "".join(glyphs[char] for char in tight)
    # x^2k, e^x² and x^a_i could be read either way.
    is_open = mark == "^" and re.fullmatch(rf"[\d.]++[^\W\d_]\w*|\w+[{_RAISED}]|[^\W_]++_\w+", text)
    return mark + (f"({text})" if is_open else grouped(text))


def fraction(above: str, below: str) -> str:
    # 1/2n and 1/mn could be read either way, but not dy/dx.
    is_product = _is_product(below.rstrip(_RAISED)) and not below.startswith(("d", "Δ", "δ"))
    return f"{grouped(above)}/{f'({below})' if is_product else grouped(below)}"


def root(degree: str, text: str) -> str:
    return f"{superscript(degree)}√{f'({text})' if _is_product(text) else grouped(text)}"


def _is_product(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.\u0300-\u036f]{2,}", text)) and not _ONE_FACTOR.fullmatch(text)


def accented(text: str, sign: str) -> str:
    """The text under an accent. `sign` is the accent written alone, such as ~. One over an expression follows it."""
    if sign not in _ACCENTS:
        return text + superscript(sign)
    if not re.match(r"[^\W_]", text) or grouped(text) != text:
        return grouped(text) + _ACCENTS[sign]
    spans = sign in "¯‾" and text.isalpha()
    marked = "".join(char + _ACCENTS[sign] for char in text) if spans else text[0] + _ACCENTS[sign] + text[1:]
    return unicodedata.normalize("NFC", marked)


def mathml_to_text(markup: str) -> str:
    """The plain text of one <math> element, with or without a namespace prefix."""
    plain = re.sub(r"(</?)\w+:", r"\1", markup)
    # The HTML parser knows the named entities, and takes what is not well-formed.
    tree = etree.fromstring(plain.encode(errors="ignore"), etree.HTMLParser(encoding="utf-8"))
    return "" if tree is None else re.sub("[\u2061-\u2064]", "", _element_to_text(tree, 0))


def _element_to_text(element: Element, depth: int) -> str:
    if element.tag in ("annotation", "annotation-xml"):
        return ""
    children = list(element.iterchildren(etree.Element))
    if not children or depth > _MAX_NESTING:
        return " " if element.tag == "mspace" else "".join(map(str, element.itertext())).strip("\n\t ")
    parts = [_element_to_text(child, depth + 1) for child in children]
    shaped = list(zip(parts, map(_shape, children), strict=True))
    match element.tag, parts:
        case "msup", [_, above]:
            return side_by_side([shaped[0], (superscript(above), None)])
        case "msub" | "munder", [base, below]:
            return base + subscript(below)
        case "msubsup" | "munderover", [base, below, above]:
            return base + subscript(below) + superscript(above)
        case "mmultiscripts", [base, *scripts]:
            tags = [child.tag for child in children[1:]]
            after = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
            return _paired_scripts(scripts[after + 1 :]) + base + _paired_scripts(scripts[:after])
        case "mover", [base, sign]:
            return accented(base, sign)
        case "mfrac", [above, below]:
            return fraction(above, below)
        case "mroot", [base, degree]:
            return root(degree, base)
        case "msqrt", _:
            return root("", side_by_side(shaped))
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
    return side_by_side(shaped)


def _shape(element: Element) -> Shape | None:
    while element.tag in ("mrow", "mstyle") and len(element) == 1:
        element = element[0]
    return _SHAPES.get(str(element.tag))


def _paired_scripts(scripts: list[str]) -> str:
    return "".join(superscript(text) if place % 2 else subscript(text) for place, text in enumerate(scripts))
