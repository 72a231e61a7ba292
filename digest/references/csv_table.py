"""Zotero's CSV, or any table with a Title column."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from digest.references.entries import Entry, Unread, UnreadableLibraryError, make_entry

HEADER_WITHIN_LINES = 50
_TELLING_COLUMNS = {"key", "author", "authors", "year", "publicationyear", "abstract", "abstractnote", "doi", "url"}
# Zotero puts whole notes in one cell.
csv.field_size_limit(2_000_000)


def has_header(text: str) -> bool:
    """One that no list of titles would have."""
    header = _find_header(text)
    return header is not None and not _TELLING_COLUMNS.isdisjoint(header[2])


def read(text: str) -> Iterator[Entry]:
    if (header := _find_header(text)) is None:
        raise UnreadableLibraryError(f"No column is named “Title” in the first {HEADER_WITHIN_LINES} lines.")
    separator, header_line, columns = header
    lines = io.StringIO(text)
    line = 1 + sum(1 for _ in islice(lines, header_line))
    while lines.tell() < len(text):
        start = lines.tell()
        row = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(row)
        except csv.Error:
            yield Unread(f"line {line}", "it has a stray quotation mark, or one that is not closed")
            # It may have swallowed the rows below.
            lines.seek(start)
            lines.readline()
            line += 1
            continue
        if "".join(cells).strip() and list(map(_column_name, cells)) != columns:
            yield _read_row(f"line {line}", columns, cells)
        line += row.line_num


def _read_row(place: str, columns: list[str], cells: list[str]) -> Entry:
    if "".join(cells[len(columns) :]).strip():
        return Unread(place, "it has more cells than the header; look for a missing quotation mark")
    row = dict(zip(columns, cells, strict=False))

    def first(*names: str) -> str:
        return next((row[name] for name in names if row.get(name)), "")

    return make_entry(
        place,
        title=first("title"),
        abstract=first("abstractnote", "abstract"),
        authors=first("author", "authors").split(";"),
        date=first("publicationyear", "year", "date"),
        venue=first("publicationtitle", "journal"),
        ids=map(first, ("doi", "url", "extra")),
    )


def _find_header(text: str) -> tuple[str, int, list[str]] | None:
    """The separator, the header's line number and the names of the columns."""
    for number, line in enumerate(islice(io.StringIO(text), HEADER_WITHIN_LINES), 1):
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            if "title" in (columns := list(map(_column_name, cells))):
                return separator, number, columns
    return None


def _column_name(heading: str) -> str:
    return re.sub(r"[^a-z0-9]", "", heading.lower())
