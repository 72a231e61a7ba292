"""Write plain text, or an author's own TeX, so that pdfLaTeX compiles it in a bare article."""

import re
import unicodedata
from collections import deque
from functools import lru_cache

from pylatexenc.latexencode import unicode_to_latex

from digest.references.tex_commands import (
    ACCENTS,
    ANYWHERE,
    FOR_OTHER_CHARACTERS,
    MATH_COMMANDS,
    MATH_SYMBOLS,
    STAND_INS,
    TEXT_SYMBOLS,
)

_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_"},
    # BibTeX counts even escaped braces, so a lone one would swallow the rest of the file.
    **{"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"},
    **{"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    # The default fonts have other signs in these places.
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}
_COMBINING = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0305\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0328",
        "`'^~==u.\"rHvdcck",
        strict=True,
    )
)
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.[\u0300-\u036f]*")
_DELIMITERS = {*"()[]|./", *r"\{ \} \| \langle \rangle \lfloor \rfloor \lceil \rceil \vert \Vert".split()}
_BRACES_IN_MATH = {r"\{": r"\lbrace{}", r"\}": r"\rbrace{}"}
_RIGHT = r"\right"
_MAX_NESTING = 20


class _UnsureError(Exception):
    """Raised for TeX that may not compile."""


def escape(text: str) -> str:
    return "".join(map(_character, re.findall(r".[\u0300-\u036f]*", text, re.DOTALL)))


def checked(tex: str) -> str:
    """The TeX with its slips put right, or empty unless it is sure to compile."""
    tex = re.sub(r"\\\((.+?)\\\)", r"$\1$", tex)
    try:
        return _text(deque(_TOKEN.findall(tex)), until="", depth=0)
    except (_UnsureError, IndexError):
        return ""


def preamble_for(tex: str) -> str:
    """What must be defined before `tex`."""
    lines = [STAND_INS[name] for name in sorted(STAND_INS.keys() & set(_COMMAND.findall(tex)))]
    return " ".join(lines if tex.isascii() else [*lines, FOR_OTHER_CHARACTERS])


@lru_cache(maxsize=4_096)
def _character(char: str) -> str:
    """The TeX for `char` and its combining accents. One that TeX cannot name is left for an engine that reads it."""
    if char.isascii():
        return _ESCAPES.get(char, char)
    kind = unicodedata.decomposition(char[0]).partition(" ")[0]
    if kind in ("<super>", "<sub>") and char != "™":
        script = "textsuperscript" if kind == "<super>" else "textsubscript"
        return rf"{{\{script}{{{escape(unicodedata.normalize('NFKC', char))}}}}}"
    named = str(unicode_to_latex(char, replacement_latex_protection="braces-all", unknown_char_warning=False))
    if len(char) == 1 and named.isascii() and checked(named):
        return named
    base, *marks = list(unicodedata.normalize("NFD", char))
    if 0 < len(marks) < 4 and _COMBINING.keys() >= set(marks) and base.isascii() and base.isalpha():
        written = base
        for mark in marks:
            written = rf"{{\{_COMBINING[mark]}{{{written}}}}}"
        return written
    return "".join(_ESCAPES.get(part, part) for part in char)


def _text(tokens: deque[str], until: str, depth: int) -> str:
    written = []
    while tokens or until:
        if (token := tokens.popleft()) == until:
            break
        written.append(_text_piece(token, tokens, depth))
    return "".join(written)


def _text_piece(token: str, tokens: deque[str], depth: int) -> str:
    name = token[1:] if token.startswith("\\") else ""
    if depth > _MAX_NESTING or token in ("}", "\\"):
        raise _UnsureError
    if token == "{":
        return f"{{{_text(tokens, '}', depth + 1)}}}"
    if token == "$":
        if not (formula := _formula(tokens, "$", depth + 1)):
            raise _UnsureError
        return f"${formula}$"
    if token in ("^", "_") and tokens and tokens[0] == "{":
        return f"${token}{_argument(tokens, depth, is_math=True)}$"
    if name in ("{", "}"):
        return _character(name)
    if name == "ensuremath":
        return token + _argument(tokens, depth, is_math=True)
    if name in ACCENTS:
        if not re.fullmatch(r"\{?(?:[A-Za-z]|\\[ij] ?)?\}?", letter := _argument(tokens, depth, is_math=False)):
            raise _UnsureError
        return token + letter
    if name in TEXT_SYMBOLS or name in ANYWHERE:
        return token + "".join(_argument(tokens, depth, is_math=False) for _ in range(ANYWHERE.get(name, 0)))
    if name:
        # Authors leave the dollar signs out.
        return rf"\ensuremath{{{_math_piece(token, tokens, depth + 1)}}}"
    return token if token == "~" else _character(token)


def _formula(tokens: deque[str], until: str, depth: int) -> str:
    written: list[str] = []
    # TeX refuses a second script of one kind, and a prime is a superscript.
    scripts = ""
    while (token := tokens.popleft()) != until:
        if token in ("^", "_", "'"):
            mark = "^" if token == "'" else token
            is_after_prime = bool(written) and written[-1] == "'"
            if mark in scripts and not is_after_prime:
                written.append("{}")
                scripts = ""
            scripts += mark
            written.append(token if token == "'" else token + _argument(tokens, depth, is_math=True))
        else:
            written.append(_math_piece(token, tokens, depth))
            # A space or a change of font is no new thing to hang a script on.
            scripts = "" if token.isalnum() or token in "{()[]" or token[1:] in MATH_SYMBOLS - {"cal"} else scripts
    return "".join(written)


def _math_piece(token: str, tokens: deque[str], depth: int) -> str:
    name = token[1:] if token.startswith("\\") else ""
    if depth > _MAX_NESTING or token in ("}", "$", "\\", "^", "_"):
        raise _UnsureError
    if token == "{":
        return f"{{{_formula(tokens, '}', depth + 1)}}}"
    if name == "left":
        return rf"\left{_delimiter(tokens)}{_formula(tokens, _RIGHT, depth + 1)}\right{_delimiter(tokens)}"
    if name in MATH_SYMBOLS or token in _BRACES_IN_MATH:
        return _BRACES_IN_MATH.get(token, token)
    if name == "sqrt" and tokens[0] == "[":
        tokens.popleft()
        return rf"\sqrt[{{{_formula(tokens, ']', depth + 1)}}}]{_argument(tokens, depth, is_math=True)}"
    if (count := MATH_COMMANDS.get(name, ANYWHERE.get(name))) is not None:
        return token + "".join(_argument(tokens, depth, is_math=name in MATH_COMMANDS) for _ in range(count))
    if name:
        raise _UnsureError
    if token.isascii():
        return f"\\{token}" if token in "&%#" else token
    written = _character(token)
    return written if written.startswith(r"{\ensuremath") else rf"{{\mbox{{{written}}}}}"


def _argument(tokens: deque[str], depth: int, is_math: bool) -> str:
    """Take a command's next argument, and write it in braces, unless it is one plain character that needs none."""
    is_parted = tokens[0] == " "
    while (token := tokens.popleft()) == " ":
        continue
    written = (_math_piece if is_math else _text_piece)(token, tokens, depth + 1)
    is_bare = token == "{" or (written.isalnum() and not is_parted)
    return written if is_bare else f"{{{written}}}"


def _delimiter(tokens: deque[str]) -> str:
    if (token := tokens.popleft()) not in _DELIMITERS:
        raise _UnsureError
    return _BRACES_IN_MATH.get(token, token).removesuffix("{}") + " " * token.startswith("\\")
