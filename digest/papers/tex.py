"""TeX as authors type it into titles and abstracts, turned into readable text without losing words."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from pylatexenc import latex2text, latexwalker
from pylatexenc.macrospec import MacroSpec

from digest.sources.formulas import Shape, accented, fraction, root, side_by_side, subscript, superscript
from digest.text.words import fold

# Past these the text is kept as it is.
MAX_NESTING = 20
MAX_LENGTH = 20_000
MAX_STEPS_A_CHARACTER = 5

# pylatexenc logs every unbalanced brace, and abstracts are full of them.
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)

_SYMBOLS = {
    **dict.fromkeys("rm it bf em sc sf tt cal bm small tiny large Large footnotesize scriptsize".split(), ""),
    **dict.fromkeys("left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr limits nolimits".split(), ""),
    **dict.fromkeys("noindent displaystyle textstyle scriptstyle xspace protect boldmath relax ! / -".split(), ""),
    **dict.fromkeys(("\\", "newline", "par", "item", "quad", "qquad", "cr"), " "),
    **{"eg": "e.g.", "ie": "i.e.", "etal": "et al.", "LaTeX": "LaTeX", "TeX": "TeX", "bmod": " mod "},
    **{"arcsec": "″", "arcmin": "′", "degree": "°", "deg": "deg", "sun": "⊙", "msun": "M⊙", "Msun": "M⊙"},
    **{"textmu": "μ", "upmu": "μ", "eps": "ε", "lt": "<", "gt": ">", "colon": ":", "|": "‖", "slash": "/"},
    **{"ne": "≠", "Box": "□", "bot": "⊥", "lVert": "‖", "rVert": "‖", "lvert": "|", "rvert": "|", "sim": "~"},
}
# Styling that plain text cannot show; Unicode's styled letters would defeat search and screen readers.
_STYLES = (
    "text textbf textit textrm textsf texttt textsc textsl textup textnormal emph underline uline mbox hbox "
    "mathrm mathbf mathit mathsf mathtt mathcal mathscr mathfrak mathds boldsymbol pmb operatorname mathop ensuremath"
).split()
# Letters of a word, as in `Bj\o rn`: the space after them only ends the macro.
_LETTERS = frozenset("o O l L i j ss ae AE oe OE aa AA".split())
_MATH = re.compile(r"(?<!\\)\$\$.+?\$\$|(?<!\\)\$(?:\\.|[^$\\])+\$|\\\(.{1,500}?\\\)|\\\[.{1,500}?\\\]")
# From one price to the next, which TeX would take for a formula: "$5 to $10", "$5-$10" or "$5 for $n$ runs".
_PRICE_TO_NEXT_DOLLAR = re.compile(
    r"\$\.?\d[\d.,KMBk]*+[-–/,; ~]++\$\.?\d|"
    r"\$ ?\.?\d(?=[^$]*[A-Za-z]{2})(?>(?:[^\\^_{}=<>$]|\\[%&$])*)(?:\$\.?\d|(?<=[A-Za-z]{2} )\$[^\s.,;)-]|(?<=US)\$ )"
)
_WRAPPED_WORDS = re.compile(r"\{[^{}]{4}")
_URL = re.compile(r"https?://[^\s{}]+")
# To TeX a tilde is a space, as in "Fig.~3". In "z ~ 0.3" and "z~2" its author meant "about", as in "for ~$5".
_ABOUT = re.compile(
    r"(?<![^\s({\[=])~(?= ?[-−+±<>]?(?:[A-Z]{0,2}\\?[$€£¥] ?)?\.?\d|O\()|(?<=\s)~(?=\s)|"
    r"(?:(?<=\b[A-Za-z])|(?<=\b[A-Za-z] ))~(?= ?\d)"
)
# Stands for the space that only ended a macro's name.
_MACRO_END = "\x1f"
_FRACTIONS = ("frac", "tfrac", "dfrac", "cfrac", "nicefrac", "sfrac")
_INFIXES = {"over": "frac", "choose": "binom"}
_SHAPES = {
    **dict.fromkeys(_FRACTIONS, Shape.FRACTION),
    **{"sqrt": Shape.ROOT, "textsuperscript": Shape.SCRIPT, "textsubscript": Shape.SCRIPT},
}
# The first word stays, since it may be a macro's argument.
_PLAIN_WORDS = re.compile(r"(?<= )([A-Za-z]{2,}[,.]? )((?>(?:[A-Za-z0-9(),.;:/]++(?:-[A-Za-z0-9(),.;:/]++)* ){2,}))")
_FIRST_STAND_IN = 0xF0000
_UNSEEN_ARGUMENTS = re.compile(r"\\(?:textcolor|color|label|begin|end|unicode|[hv]space|hyperlink)\*?\s*\{[^{}]*\}")


def has_tex(source: str) -> bool:
    return bool(re.search(r"[\\$]|[\^_]\{", source))


def to_text(source: str) -> str:
    """Turn TeX into readable text. Where the parser fails or would drop a word, the source is kept as it is."""
    if not has_tex(source):
        return _tidy_prose(source)
    if len(source) > MAX_LENGTH or _nesting(source) > MAX_NESTING:
        return source
    pieces = _split_math(_repair(source))
    shortened, set_aside = _without_plain_words(_prepare(pieces))
    try:
        steps = _Steps(left=MAX_STEPS_A_CHARACTER * len(shortened) + 100)
        nodes = _Walker(shortened, steps).get_latex_nodes()[0]
        text = _Converter(steps).nodelist_to_text(nodes).translate(set_aside)
    except Exception:  # pylatexenc raises anything from IndexError up on malformed input.
        return source
    prose = _UNSEEN_ARGUMENTS.sub(" ", " ".join(map(" ".join, pieces)))
    words = re.findall(r"[A-Za-z]{3,}", re.sub(r"\\[A-Za-z] \w|[\^_] ?[A-Za-z]|\\[A-Za-z]+|\\\W\{?\w?", " ", prose))
    folded = fold(text)
    if not all(word.lower() in folded for word in words):
        return source
    # The space that ended a macro's name looks lopsided after a symbol with none before it.
    return re.sub(r"(?<=\S[∈≤≥≈→×±⊂⊆≠≲≳≃∝⊗·~])\x1f", "", text).replace(_MACRO_END, " ")


def _without_plain_words(source: str) -> tuple[str, dict[int, str]]:
    """The source with a private-use character for each run of plain words, and the table that puts them back.

    The parser is slow for each character.
    """
    set_aside: dict[int, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        code = _FIRST_STAND_IN + len(set_aside)
        set_aside[code] = found[2].rstrip()
        return f"{found[1]}{chr(code)} "

    return source if max(source) >= chr(_FIRST_STAND_IN) else _PLAIN_WORDS.sub(stand_in, source), set_aside


def _tidy_prose(text: str) -> str:
    text = re.sub(r"\{([A-Za-z][\w-]*)\}", r"\1", text)
    text = re.sub(r"``(.{1,200}?)(?:''|\")", r"“\1”", text)
    return re.sub(
        r"https?://\S+|(?<=\w)---?(?=\w)|(?<= )---?(?= )|(?<=[A-Za-z.])(?!(?<=\b\w)~\d)~(?=\w)", _typeset, text
    )


def _typeset(match: re.Match[str]) -> str:
    return {"--": "–", "---": "—", "~": " "}.get(match[0], match[0])


def _nesting(source: str) -> int:
    depth = deepest = 0
    for brace in re.findall(r"[{}]", source):
        depth = max(0, depth + (1 if brace == "{" else -1))
        deepest = max(deepest, depth)
    return deepest


def _repair(source: str) -> str:
    """Undo common accidents: doubled backslashes, `\\k{appa}` for κ, and a Greek letter glued to a macro."""
    source = re.sub(r"\\\\(?=[%&]|(?:text[a-z]{2}|emph|url|href)\{)", r"\\", source)
    source = re.sub(r"\\([bckrtud])\{([a-z]{2,})\}", r"\\\1\2{}", source)
    return re.sub(r"(\\[A-Za-z]+)(?=[^\W\x00-\x7f])", r"\1 ", source)


def _split_math(source: str) -> list[tuple[str, str]]:
    """Split the source into stretches of prose, each with the formula that follows it.

    Dollar signs of prices stay in the prose.
    """
    pieces = []
    start = 0
    position = 0
    while math := _MATH.search(source, position):
        if _PRICE_TO_NEXT_DOLLAR.match(source, math.start()):
            position = math.start() + 1
            continue
        formula = math[0][2:-2] if math[0].startswith(("$$", "\\")) else math[0][1:-1]
        pieces.append((source[start : math.start()], formula))
        start = position = math.end()
    return [*pieces, (source[start:], "")]


def _prepare(pieces: list[tuple[str, str]]) -> str:
    """Escape what TeX reads as syntax but authors mean literally, and turn scripts into macros."""
    source = "".join(f"{_escape_prose(prose, formula)}{{{_prepare_math(formula)}}}" for prose, formula in pieces)
    return re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", source)


def _escape_prose(prose: str, formula: str) -> str:
    prose = _URL.sub(lambda url: url[0].replace("~", r"\textasciitilde{}").replace("--", "-{}-"), prose)
    if prose.endswith((" ~", "(~")) and formula[:1].isdigit():
        prose = prose[:-1] + r"\textasciitilde{}"
    prose = _ABOUT.sub(r"\\textasciitilde{}", prose)
    prose = re.sub(r"(?<!\\)[\^_](?=\{)", lambda script: _prepare_math(script[0]), prose)
    return re.sub(r"(?<!\\)\$", r"\\$", prose)


def _prepare_math(formula: str) -> str:
    formula = re.sub(r"(?:^|(?<=\b[A-Za-z])|(?<=\b[A-Za-z] ))~(?= ?\d)", r"\\textasciitilde{}", formula)
    formula = re.sub(r"(?<=[A-Za-z0-9}])(?=\\(?:log|ln|exp|sin|cos|tan|max|min)(?![A-Za-z]))", " ", formula)
    # TeX would lower only the first letter of "N_pairs".
    formula = re.sub(r"(?<!\\)([\^_]) ?([A-Za-z][a-z]{2,}+)(?![\^_])", r"\1{\2}", formula)
    formula = re.sub(r"(?<!\\)([\^_])\s*(\\[A-Za-z]+(?:\{[^{}]*\})?)", r"\1{\2}", formula)
    return re.sub(r"(?<!\\)[\^_]", lambda mark: r"\textsuperscript " if mark[0] == "^" else r"\textsubscript ", formula)


def _character(code: str) -> str:
    return chr(int(code[1:], 16) if code.startswith("x") else int(code))


# A macro's arguments, `{` if required and `[` or `*` if optional, and the text made of them.
_MACROS: dict[str, tuple[str, Callable[..., str]]] = {
    **dict.fromkeys(_STYLES, ("*{", lambda _, text: text)),
    **dict.fromkeys(_FRACTIONS, ("{{", fraction)),
    **{
        name: ("{", partial(accented, sign=sign))
        for name, sign in (("widetilde", "~"), ("widehat", "^"), ("overline", "¯"), ("overrightarrow", "→"))
    },
    **dict.fromkeys(
        ("cite", "citep", "citet", "citealt", "ref", "eqref"),
        ("[[{", lambda before, after, key: f"[{' '.join(filter(None, (key, before, after)))}]"),
    ),
    **dict.fromkeys(("color", "label", "hspace", "vspace"), ("*{", lambda *_: "")),
    **dict.fromkeys(("textcolor", "hyperlink"), ("{{", lambda _, text: text)),
    **dict.fromkeys(("SI", "qty", "ion"), ("{{", lambda first, second: f"{first} {second}")),
    "textsuperscript": ("{", superscript),
    "textsubscript": ("{", subscript),
    "sqrt": ("[{", root),
    **dict.fromkeys(("binom", "tbinom", "dbinom"), ("{{", lambda n, k: f"C({n}, {k})")),
    "pmod": ("{", lambda modulus: f" (mod {modulus})"),
    "url": ("{", lambda url: url),
    "href": ("{{", lambda url, text: url if text in url else f"{text} ({url})"),
    "footnote": ("{", lambda text: f" ({text})"),
    "unicode": ("{", _character),
}


@dataclass
class _Steps:
    """A budget of steps for converting one text, which raises RecursionError when it is spent.

    With each macro that is nested in another, pylatexenc may read, or write, everything within it twice.
    """

    left: int

    def take(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise RecursionError("the macros are nested too deeply")


class _Walker(latexwalker.LatexWalker):  # type: ignore[misc]
    def __init__(self, source: str, steps: _Steps) -> None:
        super().__init__(source, latex_context=_contexts()[0])
        self.steps = steps

    def get_token(self, *arguments: Any, **options: Any) -> Any:
        self.steps.take(1)
        return super().get_token(*arguments, **options)


class _Converter(latex2text.LatexNodes2Text):  # type: ignore[misc]
    def __init__(self, steps: _Steps) -> None:
        super().__init__(latex_context=_contexts()[1], strict_latex_spaces=True)
        self.steps = steps

    def node_to_text(self, *arguments: Any, **options: Any) -> str:
        text: str = super().node_to_text(*arguments, **options)
        # Copying ten characters counts as a step.
        self.steps.take(1 + len(text) // 10)
        return text

    def nodelist_to_text(self, nodelist: Any) -> str:
        nodes = list(nodelist or ())
        # TeX's own, older way to write a fraction takes all that stands on either side.
        for place, node in enumerate(nodes):
            if (name := getattr(node, "macroname", "")) in _INFIXES:
                sides = (self._row(side).strip() for side in (nodes[:place], nodes[place + 1 :]))
                return _MACROS[_INFIXES[name]][1](*sides)
        return self._row(nodes)

    def _row(self, nodes: list[Any]) -> str:
        texts = [self.node_to_text(node) for node in nodes]
        shapes = [_shape(node, after) for node, after in zip(nodes, [*texts[1:], ""], strict=False)]
        return side_by_side(list(zip(texts, shapes, strict=True)))

    def macro_node_to_text(self, node: Any) -> str:
        name: str = node.macroname
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        space = _MACRO_END if node.macro_post_space else ""
        if name in _MACROS:
            return _MACROS[name][1](*(self._argument(argument) for argument in arguments))
        if name in _SYMBOLS:
            return _SYMBOLS[name] + (space if _SYMBOLS[name] else "")
        # An author's own macro most often spells the word it stands for, unless it marks up other words.
        known: str = super().macro_node_to_text(node)
        if not known and not arguments and _WRAPPED_WORDS.match(node.parsing_state.s, node.pos + node.len):
            return ""
        text = known or " ".join(filter(None, map(self._argument, arguments))) or name
        return text + (space if not arguments and name not in _LETTERS else "")

    def _argument(self, node: Any) -> str:
        return "" if node is None else self.node_to_text(node).strip()


def _shape(node: Any, after: str = "") -> Shape | None:
    if not isinstance(node, latexwalker.LatexGroupNode):
        return _SHAPES.get(getattr(node, "macroname", ""))
    # It may be a whole formula, which a space parts from the next word.
    if after.startswith(" "):
        return None
    inner = [one for one in node.nodelist if getattr(one, "chars", "x").strip()]
    if any(getattr(one, "macroname", "") == "over" for one in inner):
        return Shape.FRACTION
    # A script that is a formula by itself is part of a name, as in La$_x$MnO$_3$.
    return shape if len(inner) == 1 and (shape := _shape(inner[0])) is not Shape.SCRIPT else None


@cache
def _contexts() -> tuple[Any, Any]:
    """What is known of macros, for reading them and for writing them as text."""
    context = latexwalker.get_default_latex_context_db()
    macros = [MacroSpec(name, arguments) for name, (arguments, _) in _MACROS.items()]
    context.add_context_category("abstracts", macros=macros + [MacroSpec(name) for name in _SYMBOLS], prepend=True)
    return context, latex2text.get_default_latex_context_db()
