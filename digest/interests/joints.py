"""The places at which a sentence or a list could be cut: its commas, its "and"s, its "such as"."""

import re
from dataclasses import dataclass
from enum import IntEnum, auto

from digest.interests.exclusions import QUOTED
from digest.interests.grammar import TOKEN


class Joint(IntEnum):
    """How a piece is tied to the one before it. Of several joints in a row, the first of these counts."""

    # What follows is a case of what came before: a colon, "such as", "especially".
    NARROWS = auto()
    LIST = auto()
    COMMA = auto()
    AND = auto()


_BRACKET = r"\([^()]{1,200}\)"
# The first two lines are of what is never cut: quotations, numbers, links, the "and" of "pre- and post-training", and
# brackets other than a query's list of alternatives.
_JOINTS = re.compile(
    rf"(?:{QUOTED.pattern}|\d,\d|\w+://\S+|\w-,? (?:and|or)\b|（[^（）]{{1,200}}）"
    rf"|(?:{_BRACKET} )?AND {_BRACKET}|{_BRACKET} AND\b|(?!\([^()]*\bOR\b){_BRACKET})"
    r"|(?P<NARROWS>[:：=]|\s[-–—]{1,2}\s|(?<![\w-])(?i:especially|particularly|in particular|specifically"
    r"|includ(?:es?|ing)|such as|for (?:example|instance)|e\.g\.?|i\.e\.?|namely|focus(?:ing)? on)(?![\w-]))"
    r"|(?P<LIST>[;；|·•\[\]]|\s[/+]\s|(?<![\w-])(?:OR|(?i:(?:and|but) also|as well as|last but not least|plus(?= )"
    r"|^(?:apart from|aside from|other than))|but)(?![\w-]))"
    r"|(?P<COMMA>[,，、])|(?P<AND>(?<![\w-])(?i:and/or|and|or)(?![\w-])|\s&\s)"
)


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    joint: Joint
    # False for words about the writer, and the like.
    is_subject: bool = True


def cut(text: str, start: int, end: int) -> list[Piece]:
    """Cut this stretch of the text at every joint."""
    pieces = []
    joints = [Joint.LIST]
    for found in [*_JOINTS.finditer(text, start, end), None]:
        if found and not found.lastgroup:
            continue
        stretch = text[start : found.start() if found else end]
        if TOKEN.search(stretch):
            first = start + len(stretch) - len(stretch.lstrip(" '‘-–"))
            last = start + len(stretch.rstrip(" '’.。…!?"))
            pieces.append(Piece(*_without_odd_brackets(text, first, last), min(joints)))
            joints = []
        if found and found.lastgroup:
            joints.append(Joint[found.lastgroup])
            start = found.end()
    return pieces


def _without_odd_brackets(text: str, start: int, end: int) -> tuple[int, int]:
    """Drop a bracket at either end whose partner was cut off."""
    own = text[start:end]
    if own.count("(") == own.count(")"):
        return start, end
    return end - len(own.lstrip("() ")), start + len(own.rstrip("( " if own.count("(") > own.count(")") else ") "))
