"""Zotero's CSV, or any table with a Title column."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from digest.references.entries import Entry, Unread, UnreadableLibraryError, make_entry

HEADER_WITHIN_LINES = 50
# Zotero puts whole notes in one cell.
csv.field_size_limit(2_000_000)


def has_header(text: str) -> bool:
    return _find_header(text) is not None


def read(text: str) -> Iterator[Entry]:
    if (header := _find_header(text)) is None:
        raise UnreadableLibraryError(f"No column is named “Title” in the first {HEADER_WITHIN_LINES} lines.")
    separator, header_line, columns = header
    rows = csv.reader(islice(io.StringIO(text), header_line, None), delimiter=separator, skipinitialspace=True)
    line = header_line + 1
    try:
        for cells in rows:
            if "".join(cells).strip() and list(map(_column_name, cells)) != columns:
                yield _read_row(f"line {line}", columns, cells)
            line = header_line + rows.line_num + 1
    except csv.Error as error:
        raise UnreadableLibraryError(f"Line {line}: {error}. Look for a quotation mark that is not closed.") from error


def _read_row(place: str, columns: list[str], cells: list[str]) -> Entry:
    if "".join(cells[len(columns) :]).strip():
        return Unread(place, "it has more cells than the header; look for a missing quotation mark")
    row = dict(zip(columns, cells, strict=False))
    if "\n" in row.get("title", "").strip() and row["title"].count("\n") + row["title"].count('"') > 2:
        return Unread(place, "its title runs on into the rows below; look for a quotation mark that is not closed")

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
    return re.sub(r"[^a-z]", "", heading.lower())
