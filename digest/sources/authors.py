"""Turn a typed author line into names."""

import re
from collections.abc import Iterable

from digest.sources.records import MAX_NAME
from digest.text.names import SUFFIX

_SEPARATOR = re.compile(r"[,;]|\band\b|\s\\?&\s")
_AND_OTHERS = re.compile(r",? (?:and )?(?:\bet\.? ?al\b\.?|\d+ (?:other|additional) authors\b.*)|,? and others\b")
# "A Collaboration: A. One", and "A. One for the A Collaboration".
_BESIDE_GROUP = re.compile(
    r"\s*:(?:\s+|$)|,? (?:for|on behalf of) the (?=[^,;]{1,80}(?i:collaboration|consortium|team))"
)
_PARTICLES = r"(?:van|von|de[lnr]?|della|d[aiou]s?|l[ae]|te[nr]|zur?|el|al|bin|ben)"
_ONE_REVERSED = re.compile(rf"(?:(?i:{_PARTICLES}) )*[^\s,;]+, [^,;]+|[^,;]+, (?:[^\s,;]+(?: [A-Z]\.?)*)")


def split_authors(line: str) -> tuple[str, ...]:
    """Split `A. One (MIT, USA), B. Two, Jr. and C. Three`; where semicolons part the names, commas do not."""
    line = " ".join(_without_affiliations(line).split())
    line = _BESIDE_GROUP.sub("; " if ";" in line else ", ", _AND_OTHERS.sub("", line))
    if ";" in line:
        return tuple(name.strip().removeprefix("and ") for name in line.split(";") if name.strip())
    names: list[str] = []
    for part in filter(None, map(str.strip, _SEPARATOR.split(line))):
        if names and SUFFIX.fullmatch(part) and len(names[-1]) <= MAX_NAME:
            names[-1] += f" {part}"
        else:
            names.append(part)
    return tuple(names)


def is_one_reversed_name(line: str) -> bool:
    """As "van der Doe, Bo" is, and "Ann Roe, Bo Doe" is not."""
    return bool(_ONE_REVERSED.fullmatch(line)) and not re.search(r" and | & |\bet al\b", line)


def given_name_first(name: str) -> str:
    """For one name, which may be written "Family, G. N."."""
    family, _, given = (part.strip() for part in name.partition(","))
    is_reversed = given and "," not in given and not SUFFIX.fullmatch(given)
    return f"{given} {family}" if is_reversed else name.strip(" ,")


def family_names_in(names: Iterable[str]) -> tuple[str, ...]:
    """Of those names that are written "Family, Given"."""
    return tuple(name.partition(",")[0].strip() for name in names if given_name_first(name) != name.strip(" ,"))


def _without_affiliations(line: str) -> str:
    kept = []
    depth = 0
    for piece in re.split(r"([()])", line):
        if piece == "(":
            depth += 1
        elif piece == ")":
            depth = max(0, depth - 1)
        elif depth == 0:
            kept.append(piece)
    return "".join(kept)
