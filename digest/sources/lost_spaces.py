"""Put back the spaces that some publishers strip from around a tag, as in "of<i>Homo sapiens</i>in"."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

ITALICS = ("i", "em", "italic")
# These often mark only a word's first letters, as in "<b>Re</b>trieval" and "<scp>E</scp>urope".
OTHER_EMPHASIS = ("b", "strong", "bold", "u", "underline", "sc", "scp")

_SMALL_WORDS = frozenset(
    "an and are as at by can for from has in into is its of on or the to via vs was were with".split()
)
_ENDINGS = frozenset("s es th st nd rd ed er ers ing ion ions ly al ic ase ases ness".split())
_PREFIXES = frozenset("anti inter intra macro micro multi nano non pre pro pseudo sub super".split())
_LONG_WORD = 6
_LOOKED_AT = 40
# What follows a script may go on with its formula, as in "H<sub>2</sub>O" and "Pd<sub>2</sub>dba". No word does.
_WORD_AFTER_SCRIPT = re.compile(
    rf"(</(?:jats:)?su[bp]>)(?=(?:{'|'.join(sorted(_SMALL_WORDS))}|[A-Za-z][a-z]{{4,}}+)\b)"
)
_WORD_BEFORE_ISOTOPE = re.compile(
    rf"\b({'|'.join(sorted(_SMALL_WORDS))})(?=<(?:jats:)?sup>\d{{1,3}}m?</(?:jats:)?sup>[A-Z])"
)


class Run(NamedTuple):
    text: str
    # The tag that it stands in, if any.
    emphasis: str = ""


def spaced_at_scripts(markup: str) -> str:
    return _WORD_BEFORE_ISOTOPE.sub(r"\1 ", _WORD_AFTER_SCRIPT.sub(r"\1 ", markup))


def spaced(runs: Sequence[Run]) -> str:
    runs = [run for run in runs if run.text]
    keeps_spaces = any(left.text[-1] == " " or right.text[0] == " " for left, right in pairwise(runs))
    gaps = [" " * _is_gap(left, right, keeps_spaces) for left, right in pairwise(runs)]
    return "".join(run.text + gap for run, gap in zip(runs, [*gaps, ""], strict=False))


def _is_gap(left: Run, right: Run, keeps_spaces: bool) -> bool:
    end = left.text[-_LOOKED_AT:]
    start = right.text[:_LOOKED_AT]
    before = re.split(r"\W", end)[-1]
    after = re.split(r"\W", start)[0]
    if start[0] == "(":
        return bool(left.emphasis and before) and " " in end and not keeps_spaces
    # A raised or lowered sign is no letter, and belongs to what it follows.
    if not (start[0].isalpha() or start[0].isdecimal()) or after in _ENDINGS:
        return False
    if before.lower() in _PREFIXES and not left.emphasis:
        return False
    if not before:
        is_word = start[0].isalpha() and (len(after) > 1 or " " in start)
        return is_word and bool(re.search(r"\w\w[,;:.)]$|^\w?[,;]$", end))
    return _stands_alone(left, after, keeps_spaces) or _stands_alone(right, before, keeps_spaces)


def _stands_alone(run: Run, neighbour: str, keeps_spaces: bool) -> bool:
    """Whether the run is a word of its own.

    Otherwise it is one word with its neighbour, as in "<i>k</i>th", "p<i>K</i>a" and "<i>Eco</i>RI".
    """
    size = len(run.text)
    if not run.emphasis or (run.emphasis not in ITALICS and size < (_LONG_WORD if keeps_spaces else 3)):
        return False
    if neighbour.lower() in _SMALL_WORDS and (neighbour.islower() or neighbour.istitle()):
        return True
    if (" " in run.text.strip() or size >= _LONG_WORD) and neighbour in ("a", "A"):
        return True
    if size >= _LONG_WORD:
        return len(neighbour) > 2 or (len(neighbour) == 2 and " " in run.text)
    is_plain_word = neighbour.isalpha() and neighbour[1:].islower()
    return not keeps_spaces and is_plain_word and len(neighbour) >= (3 if size > 2 else 5)
