"""How a formula is written on one line of plain text without changing what it says. Reads MathML too."""

import re
import unicodedata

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


def grouped(text: str) -> str:
    """In brackets, unless it reads as one thing without them."""
    is_one = re.fullmatch(r"√?[\w.\u0300-\u036f]*|.|\((?:[^()]|\([^()]*\))*\)", text)
    return text if is_one else f"({text})"


def superscript(text: str) -> str:
    return text if text in _ALREADY_RAISED else _script("^", _SUPERSCRIPTS, text)


def subscript(text: str) -> str:
    return _script("_", _SUBSCRIPTS, text)


def _script(mark: str, glyphs: dict[str, str], text: str) -> str:
    tight = "".join(text.split())
    return "".join(glyphs[char] for char in tight) if set(tight) <= set(glyphs) else mark + grouped(text)


def fraction(above: str, below: str) -> str:
    # 1/2n could be read either way.
    is_product = re.match(r"[\d.]+[^\W\d_]", below) and grouped(below) == below
    return f"{grouped(above)}/{f'({below})' if is_product else grouped(below)}"


def root(degree: str, text: str) -> str:
    return f"{superscript(degree)}√{grouped(text)}"


def accented(text: str, sign: str) -> str:
    """`sign` is the accent as it is written alone, such as ~. One that spans a whole expression follows it."""
    if sign not in _ACCENTS:
        return text + superscript(sign)
    if not re.match(r"[^\W_]", text) or grouped(text) != text:
        return grouped(text) + _ACCENTS[sign]
    spans = sign in "¯‾" and text.isalpha()
    marked = "".join(char + _ACCENTS[sign] for char in text) if spans else text[0] + _ACCENTS[sign] + text[1:]
    return unicodedata.normalize("NFC", marked)


def mathml_to_text(markup: str) -> str:
    """Of one <math> element, with or without a namespace prefix."""
    plain = re.sub(r"(</?)\w+:", r"\1", markup)
    # The HTML parser knows the named entities, and takes what is not well-formed.
    tree = etree.fromstring(plain.encode(errors="ignore"), etree.HTMLParser(encoding="utf-8"))
    return "" if tree is None else re.sub("[\u2061-\u2064]", "", _written(tree, 0))


def _written(element: Element, depth: int) -> str:
    if element.tag in ("annotation", "annotation-xml"):
        return ""
    children = list(element.iterchildren(etree.Element))
    if not children or depth > _MAX_NESTING:
        return " " if element.tag == "mspace" else "".join(map(str, element.itertext())).strip("\n\t ")
    parts = [_written(child, depth + 1) for child in children]
    match element.tag, parts:
        case "msup", [base, above]:
            return base + superscript(above)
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
            return root("", "".join(parts))
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
    for place, child in enumerate(children[:-1]):
        if child.tag == "mfrac" and re.match(r"[\w(√]", parts[place + 1]):
            parts[place] = f"({parts[place]})"
    return "".join(parts)


def _paired_scripts(scripts: list[str]) -> str:
    return "".join(superscript(text) if place % 2 else subscript(text) for place, text in enumerate(scripts))
