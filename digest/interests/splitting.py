"""From a box of text to the interests in it. Each keeps the reader's own words."""

import re
from dataclasses import dataclass
from itertools import pairwise

from digest.interests.exclusions import QUOTED, find_exclusions, without_exclusions
from digest.interests.fields import categories_named
from digest.interests.vocabulary import Vocabulary

# An item of a list has no more words than this.
LONGEST_ITEM = 6
# A line this long that breaks off before a small letter was wrapped, not ended.
WRAPPED_WORDS = 9
_BULLET = re.compile(r"^(?:[-–*•·]|\d{1,2}[.)])\s+")
_TITLE = re.compile(r"^(?:my |research )*(?:key ?words|interests|topics|areas)\s*:\s*", re.I)
_DETAIL = re.compile(r"(?:not[ -])?relevant\s*:", re.I)
_IN_A_SENTENCE = re.compile(
    r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|[Hh]ow|[Ww]hy|[Ww]hat|is|are|that|which|their|its|them|[Ii]nterested)\b|:\s|：|\w{3}[.!?]\s+\w"
)
_GOES_ON = re.compile(
    r"(?:especially|particularly|mostly|mainly|primarily|ideally|preferably|specifically|including|such as|like|e\.g"
    r"|i\.e|from|with|for|in|on|to|via|using|both|as|but|where|when|applied|focus\w*)\b(?!-)",
    re.I,
)
_LAST_ITEM = re.compile(r"^(?:and|or|&)\s+", re.I)


@dataclass(frozen=True)
class Box:
    # Each is one interest, or one exclusion that holds for all of them.
    rows: list[str]
    # What seemed to name no subject, such as "I am a postdoc". The reader is shown it, and may make a row of it.
    left_aside: list[str]


def read_box(text: str, vocabulary: Vocabulary) -> Box:
    return Box(split_interests(text), [])


def parts_of_row(text: str, vocabulary: Vocabulary) -> list[str]:
    """Cut a row wherever it can be cut, for a reader who says that it is several. One part means that it cannot."""
    return [part for one in split_interests(text) for part in one.split(" and ")]


def joined_rows(first: str, second: str, vocabulary: Vocabulary) -> str:
    """Make one row of two, for a reader who says that they are one. It leaves out what either did."""
    return f"{first}, {second}" if is_only_exclusion(second) else f"{first} and {second}"


def as_subject(text: str) -> str:
    """Rewrite a row so that nothing in it is taken for an exclusion."""
    return '"' + " ".join(re.sub('["“”„]', " ", text).split()) + '"'


def split_interests(text: str) -> list[str]:
    """Return the interests in a box of text. A list gives one for each item, and a sentence stays whole.

    An exclusion stays with the interest before it. After a list it stands alone, and then holds for all the others.
    """
    return [interest for line in _lines(text) for interest in _split_line(line) if re.search(r"\w", interest)]


def is_only_exclusion(text: str) -> bool:
    return bool(find_exclusions(text)) and not re.search(r"\w", without_exclusions(text))


def _lines(text: str) -> list[str]:
    lines: list[str] = []
    for typed in filter(None, (" ".join(line.split()) for line in text.splitlines())):
        line = _BULLET.sub("", typed)
        if lines and _DETAIL.match(line):
            lines[-1] += f" {typed}"
        elif lines and line == typed and line[0].islower() and _is_wrapped(lines[-1]):
            lines[-1] += f" {line}"
        else:
            lines.append(_TITLE.sub("", line))
    return lines


def _is_wrapped(line: str) -> bool:
    is_long = len(line.split(maxsplit=WRAPPED_WORDS)) >= WRAPPED_WORDS
    return is_long and line[-1] not in ".!?" and bool(_IN_A_SENTENCE.search(line[:200]))


def _split_line(line: str) -> list[str]:
    if categories_named(line):
        return [line]
    interests: list[str] = []
    for part in _cut(line, ";|；"):
        items = _cut(part, ",，、")
        interests += _tidy(items) if _is_list([item for item in items if not is_only_exclusion(item)]) else [part]
    return _attach_exclusions(interests)


def _cut(text: str, separators: str) -> list[str]:
    """Cut the text at the separators, but not within quotation marks, brackets, a number or an exclusion."""
    whole = [found.span() for found in re.finditer(rf"{QUOTED.pattern}|\([^()]*\)|（[^（）]*）|\d,\d", text)]
    exclusions = find_exclusions(text)
    whole += [(exclusion.start, exclusion.end) for exclusion in exclusions]
    is_free = [True] * len(text)
    for start, end in whole:
        is_free[start:end] = [False] * (end - start)
    cuts = [place for place, char in enumerate(text) if char in separators and is_free[place]]
    if "," in separators:
        # "A, B. Exclude: C" has no comma before its exclusion.
        cuts += [one.start - 1 for one in exclusions if cuts and text.endswith(". ", 0, one.start)]
    bounds = [-1, *sorted(cuts), len(text)]
    pieces = (text[start + 1 : end].strip() for start, end in pairwise(bounds))
    return [piece for piece in pieces if piece]


def _is_list(items: list[str]) -> bool:
    wanted = [without_exclusions(item) for item in items]
    if len(wanted) < 2 or any(_GOES_ON.match(item) for item in wanted[1:]):
        return False
    if any(_IN_A_SENTENCE.search(item) for item in wanted):
        return False
    # One long item among many short ones does not make a sentence.
    return sum(len(_without_brackets(item).split()) > LONGEST_ITEM for item in wanted) <= len(wanted) // 4


def _without_brackets(text: str) -> str:
    # Past the last closing bracket, each opening one would be followed to the end.
    end = text.rfind(")") + 1
    return re.sub(r"\(.*?\)", "", text[:end]) + text[end:]


def _tidy(items: list[str]) -> list[str]:
    tidied = (item if is_only_exclusion(item) else _LAST_ITEM.sub("", item).rstrip(".。… ") for item in items)
    return [item for item in tidied if item.lower() not in ("", "etc", "so on")]


def _attach_exclusions(interests: list[str]) -> list[str]:
    wanted = {place for place, text in enumerate(interests) if not is_only_exclusion(text)}
    last_wanted = max(wanted, default=0)
    attached: list[str] = []
    for place, text in enumerate(interests):
        ends_a_list = len(wanted) > 1 and place > last_wanted
        if attached and place not in wanted and not ends_a_list:
            attached[-1] += f", {text}"
        else:
            attached.append(text)
    return attached
