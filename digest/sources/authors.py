"""Turn a typed author line into names."""

import re

_SEPARATOR = re.compile(r"[,;]|\band\b|\s\\?&\s")
_SUFFIX = re.compile(r"(Jr|Sr|II|III|IV)\.?")


def split_authors(line: str) -> tuple[str, ...]:
    """Split `A. One (MIT, USA), B. Two, Jr. and C. Three`; where semicolons part the names, commas do not."""
    line = " ".join(_without_affiliations(line).split())
    if ";" in line:
        return tuple(name.strip().removeprefix("and ") for name in line.split(";") if name.strip())
    names: list[str] = []
    for part in filter(None, map(str.strip, _SEPARATOR.split(line))):
        if names and _SUFFIX.fullmatch(part):
            names[-1] += f" {part}"
        else:
            names.append(part)
    return tuple(names)


def given_name_first(name: str) -> str:
    """For one name, which may be written "Family, G. N."."""
    family, _, given = (part.strip() for part in name.partition(","))
    is_reversed = given and "," not in given and not _SUFFIX.fullmatch(given)
    return f"{given} {family}" if is_reversed else name.strip(" ,")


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
