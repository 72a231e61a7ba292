"""The one model of a name: given names, family name and suffix. Matching and exports both use it.

We do not use nameparser. It takes 227 µs a name to our 5, and every author of every paper is read. It also does not
read "LeCun Y", and takes some family names, such as "MA", for titles.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from digest.text.words import plain

_GROUP = re.compile(
    r"\b(?:collaborations?|consortium|team|group|project|network|committee|initiative|investigators|institute|"
    r"laboratory|labs?|society|association|organi[sz]ation|foundation|survey|experiment|university|(?<=\s)and)\b",
    re.IGNORECASE,
)
SUFFIX = re.compile(r"(?:[JjSs]r|II|III|IV|2nd|3rd)\.?")
# With a capital, these still start a family name.
PARTICLES = frozenset("Van Vanden Vander Von De Del Della Den Der Ter Di Da Dal Dos Du El La".split())
# So do these, unless they come first, where they are given names.
_INNER_PARTICLES = PARTICLES | {"Al", "Ben", "Le", "Lo", "St."}
# In Brazil, these end a family name of two words.
_KINSHIP = (["Filho"], ["Neto"], ["Junior"], ["Júnior"])
_UMLAUTS = str.maketrans(dict(zip("äöüøåÄÖÜØÅ", "ae oe ue oe aa Ae Oe Ue Oe Aa".split(), strict=True)))


class Name(NamedTuple):
    # A group's whole name stands here, and so does a name of one word.
    family: str
    given: str = ""
    suffix: str = ""


@lru_cache(maxsize=1_000)
def is_group(name: str) -> bool:
    """Whether the name is a collaboration's or an institution's, and so has no parts."""
    return bool(_GROUP.search(name))


def parts_of(name: str, family_names: Collection[str] = ()) -> Name:
    """The parts of a name, as its commas or the family names from its source tell them, or else by a guess."""
    pieces = [piece for piece in map(str.strip, name.split(",")) if piece]
    if len(pieces) > 1 and not is_group(name):
        # Right after a family name, "IV" is someone's initials.
        suffixes = [piece for piece in pieces[1:] if SUFFIX.fullmatch(piece) and (pieces[2:] or " " in pieces[0])]
        family, *given = (piece for piece in pieces if piece not in suffixes)
        if given:
            family, suffix = _without_suffix(family, fewest_words=1)
            given_names, late_suffix = _without_suffix(" ".join(given), fewest_words=1)
            return Name(family, given_names, " ".join(filter(None, [suffix, *suffixes, late_suffix])))
    rest, suffix = _without_suffix(name if is_group(name) else " ".join(pieces), fewest_words=2)
    words = rest.split()
    known = (place for place in range(len(words)) if " ".join(words[place:]) in family_names)
    guessed = (place for place in range(1, len(words)) if _starts_family_name(words[place], words[place + 1 :]))
    start = next(known, 0 if is_group(name) else next(guessed, len(words) - 1))
    return Name(" ".join(words[start:]), " ".join(words[:start]), suffix) if start > 0 else Name(name)


def family_name_first(name: str, family_names: Collection[str] = ()) -> str:
    """The name as "van Doe, Jo", which reference managers need in order to tell the parts. A group's stays as it is."""
    return ", ".join(filter(None, parts_of(name, family_names)))


@lru_cache(maxsize=10_000)
def letters_of(part: str) -> str:
    """A part of a name in plain letters, without spaces or hyphens."""
    return re.sub(r"[\W_]", "", plain(part))


@lru_cache(maxsize=10_000)
def name_key(name: str) -> str:
    """The first given name and the last word of the family name, in plain letters. Most sources agree on these."""
    family, given, _ = parts_of(name)
    # Google Scholar turns a group round too: "Team, Knot".
    family, _, rest = family.removeprefix("The ").removeprefix("the ").partition(",")
    words = [word for word in map(letters_of, re.split(r"[\s.]+", f"{given} {rest} {family}")) if word]
    return " ".join(words[:1] + words[1:][-1:])


def spellings_of(name: str) -> list[str]:
    """The name, and the same with its umlauts spelled out if it has any."""
    return list(dict.fromkeys([name, unicodedata.normalize("NFC", name).translate(_UMLAUTS)]))


def _starts_family_name(word: str, later: list[str]) -> bool:
    return word in _INNER_PARTICLES or ("." not in word and (word.islower() or later in _KINSHIP))


def _without_suffix(text: str, fewest_words: int) -> tuple[str, str]:
    *rest, last = text.split() or [""]
    return (" ".join(rest), last) if SUFFIX.fullmatch(last) and len(rest) >= fewest_words else (text, "")
