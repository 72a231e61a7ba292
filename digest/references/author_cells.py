"""The names in a table's cell, which each database parts in its own way."""

import re

from digest.references.entries import with_comma
from digest.text.names import SUFFIX, is_group

CELL_READ = 20_000
# Scopus follows each name with a number.
_NO_NAME = re.compile(r" \(\d+\)|\[No author name available\]|[,;]? (?:et al\b\.?|and others$)|,? (?:\.\.\.|…)")
# A script that writes a table may print a list of names as it stands in the program.
_PRINTED_LIST = re.compile(r"\[['\"].*['\"]\]", re.DOTALL)
_OTHER_SEPARATOR = re.compile(r"[\n，、；]|//|['\"], ?['\"]")
_IN_CAPITALS = re.compile(r"([^\W\da-z][^a-z,.]+) ([A-Z]{1,2})")
_AND = re.compile(r" (?:and|AND|&) ")
_INITIALS = re.compile(r"(?:[^\W\d_]\.?[ ‐-]{0,2}){1,4}")
_RUN_TOGETHER = re.compile(r" (?!Ma?c|D[eiu][A-Z]|L[ae][A-Z])[A-Z][a-z]+[A-Z][a-z]*\.? ")


def names_in_cell(cell: str) -> list[str]:
    """Zotero parts names with semicolons, Rayyan with "and", Embase with commas, and Springer with nothing."""
    cell = cell[:CELL_READ].strip()
    if _PRINTED_LIST.fullmatch(cell):
        cell = cell[2:-2]
    cell = _NO_NAME.sub("", " ".join(_OTHER_SEPARATOR.sub(";", cell).split()))
    # PubMed ends the list, and not each initial, with a full stop.
    if cell.count(".") == 1 and re.match(r"[^,;]+ [A-Z]{1,4}(?: Jr)?(?:, |; |\.$)", cell):
        cell = cell.removesuffix(".")
    if re.search(r"[;|]", cell):
        parts = [re.sub(r"^(?:and|&) ", "", part.strip()) for part in re.split(r"[;|]", cell)]
        # PubMed adds a group to its list of people in this way.
        return [name for part in parts for name in _initials_last(_pieces(part)) or [with_comma(part)]]
    if "," not in cell and is_group(_AND.sub(" ", cell)):
        return [cell]
    parts = _AND.split(cell)
    if len(parts) == 1 and "," not in cell and _RUN_TOGETHER.search(cell):
        return []
    # As in "Jo Doe, Wei Li and Al Roe".
    is_running_text = len(parts) > 1 and "," not in parts[-1] and not is_group(parts[-1])
    return [name for part in parts for name in _parted_by_commas(part, is_running_text)]


def _parted_by_commas(text: str, is_running_text: bool) -> list[str]:
    """A comma may part two people, or a family name from its given names."""
    pieces = _pieces(text)
    if names := _initials_last(pieces):
        return names
    are_whole = all(" " in piece and not _is_initials(piece) for piece in pieces)
    if are_whole and (len(pieces) != 2 or is_running_text or all(_is_initials(one.split()[0]) for one in pieces)):
        return list(map(with_comma, pieces))
    if len(pieces) % 2 == 0:
        return [_joined(family, given) for family, given in zip(pieces[::2], pieces[1::2], strict=True)]
    for piece in pieces:
        names.append(_joined(names.pop(), piece) if names and _is_initials(piece) else piece)
    return names


def _initials_last(pieces: list[str]) -> list[str]:
    """Empty unless they are written as "Doe JK" is."""
    if len(pieces) > 1 and all(found := list(map(_IN_CAPITALS.fullmatch, pieces))):
        return [name.expand(r"\1, \2") for name in found if name]
    return list(map(with_comma, pieces)) if pieces and with_comma(pieces[0]) != pieces[0] else []


def _pieces(text: str) -> list[str]:
    pieces: list[str] = []
    for piece in filter(None, map(str.strip, text.split(","))):
        # Right after a family name, "IV" is someone's initials.
        is_suffix = pieces and SUFFIX.fullmatch(piece) and (piece[1] == "r" or " " in pieces[-1] or "." in pieces[-1])
        pieces.append(f"{pieces.pop()} {piece}" if is_suffix else piece)
    return pieces


def _joined(family: str, given: str) -> str:
    """A suffix goes in the middle, where BibTeX has it."""
    rest, _, last = given.rpartition(" ")
    return f"{family}, {last}, {rest}" if rest and SUFFIX.fullmatch(last) else f"{family}, {given}"


def _is_initials(text: str) -> bool:
    return text.isupper() and bool(_INITIALS.fullmatch(text))
