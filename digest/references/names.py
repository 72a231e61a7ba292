"""Tell the parts of an author's name, as citations need them."""

import re
from collections.abc import Collection
from typing import NamedTuple

_GROUP = re.compile(
    r"\b(?:collaborations?|consortium|team|group|project|network|committee|initiative|investigators|institute|"
    r"laboratory|labs?|society|association|organi[sz]ation|foundation|survey|experiment|university|and)\b",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"Jr\.?|Sr\.?|II|III|IV")
# With a capital, these still start a family name. Others, such as Ben and Le, are given names too.
_PARTICLES = frozenset("Van Vanden Vander Von De Del Della Di Da Dos Du El La".split())


class Name(NamedTuple):
    family: str
    given: str = ""
    suffix: str = ""


def is_group(name: str) -> bool:
    return bool(_GROUP.search(name))


def without_suffix(name: str) -> tuple[str, str]:
    rest, _, last = name.rpartition(" ")
    rest = rest.removesuffix(",")
    return (rest, last) if _SUFFIX.fullmatch(last) and " " in rest and "," not in rest else (name, "")


def parts_of(name: str, family_names: Collection[str] = ()) -> Name:
    """By the family names that a source gave, or else by a guess. A name with a comma already shows its parts."""
    rest, suffix = without_suffix(name)
    words = rest.split()
    if "," in rest:
        return Name(name)
    known = (place for place in range(len(words)) if " ".join(words[place:]) in family_names)
    guessed = (place for place, word in enumerate(words) if place and (word.islower() or word in _PARTICLES))
    start = next(known, 0 if is_group(name) else next(guessed, len(words) - 1))
    return Name(" ".join(words[start:]), " ".join(words[:start]), suffix) if start > 0 else Name(name)


def family_name_first(name: str, family_names: Collection[str] = ()) -> str:
    """As "van Doe, Jo", which reference managers need in order to tell the parts. A group's name stays as it is."""
    return ", ".join(filter(None, parts_of(name, family_names)))
