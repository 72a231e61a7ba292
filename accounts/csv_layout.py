"""Find the subscriber table in a file as people save it, or in addresses pasted from a mail program.

This runs in a child process with caps, and so imports nothing of Django's.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from accounts.csv_columns import Column, use_by_heading
from digest.plumbing.saved_files import UnreadableFileError, text_of

MAX_ROWS = 1_000_000
# The preview's form has two fields for each, and Django takes 1,000.
MAX_COLUMNS = 450
MAX_CELL = 1_000
HEADER_WITHIN_LINES = 50
SEPARATORS = ",;\t|"
# A column with more different cells than this is neither a status nor a yes or no.
_CELLS_COUNTED = 200
_TOO_MANY_ROWS = f"The file has more than {MAX_ROWS:,} rows. Split it."

_BARE_ADDRESS = r"[^\s@<>,;|\"]{1,200}@[^\s@<>,;|\"]{1,250}"
_ADDRESS = re.compile(rf"{_BARE_ADDRESS}|[^<>@]{{0,200}}<{_BARE_ADDRESS}>")


class UnreadableListError(Exception):
    """The file as a whole cannot be used, so nothing was imported."""


@dataclass
class _Layout:
    text: str
    # Empty for pasted addresses.
    separator: str
    # The header is the last of these, if there is one.
    lines_skipped: int
    columns: list[Column]

    def cells(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and cells, without blank rows, or a repeated header where two files were joined."""
        headings = [column.heading.lower() for column in self.columns]
        found = self._separated_cells() if self.separator else _pasted_cells(self.text)
        for count, (line, cells) in enumerate(found, 1):
            if count > MAX_ROWS:
                raise UnreadableListError(_TOO_MANY_ROWS)
            if any(cells) and not (cells[0].lower() == headings[0] and list(map(str.lower, cells)) == headings):
                yield line, cells

    def _separated_cells(self) -> Iterator[tuple[int, list[str]]]:
        lines = io.StringIO(self.text)
        line = first_line = 1 + sum(1 for _ in islice(lines, self.lines_skipped))
        rows = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        start = lines.tell()
        try:
            for cells in rows:
                if first_line + rows.line_num > line + 1 or (cells and "\n" in cells[-1]):
                    self._require_closed_quotes(self.text[start : lines.tell()])
                yield line, [cell.strip() for cell in cells]
                line = first_line + rows.line_num
                start = lines.tell()
        except csv.Error as error:
            raise UnreadableListError(f"Line {line}: {error}. Look for a quotation mark that is not closed.") from error

    def _require_closed_quotes(self, row: str) -> None:
        """Raise csv.Error if a quoted cell swallows the people below it. A note may still have several lines."""
        if "@" not in (below := row.partition("\n")[2]):
            return
        list(csv.reader(io.StringIO(row), delimiter=self.separator, skipinitialspace=True, strict=True))
        for line in below.split("\n"):
            cells = line.split(self.separator)
            if len(cells) == len(self.columns) > 1 and any(map(_is_address, cells)):
                raise csv.Error("a quoted cell runs on into the rows below")


def parse(content: bytes) -> Iterator[object]:
    """Yield the file's columns, and then each row's line number and cells. Cells beyond the header are joined."""
    try:
        layout = _find_layout(text_of(content, sign="@"))
    except UnreadableFileError as error:
        raise UnreadableListError(str(error)) from error
    _count_cells(layout)
    yield [(column.heading, column.cells, column.holds_addresses) for column in layout.columns]
    width = len(layout.columns)
    for line, cells in layout.cells():
        yield line, cells[:width], "".join(cells[width:])


def _is_address(cell: str) -> bool:
    return bool(_ADDRESS.fullmatch(cell.strip()))


def _find_layout(text: str) -> _Layout:
    lines = [line[:100_000] for line in islice(io.StringIO(text), 2 * HEADER_WITHIN_LINES)]
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], 1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            cells = _split(line, separator)
            if any(use_by_heading(cell) == "email" for cell in cells) and not any(map(_is_address, cells)):
                return _Layout(text, separator, number, _columns(cells))
    if _is_pasted(lines):
        return _Layout(text, "", 0, _columns([""]))
    return _find_layout_by_addresses(text, lines)


def _find_layout_by_addresses(text: str, lines: list[str]) -> _Layout:
    """Find the table by where its addresses stand. The header, if any, is the fullest row above the first address."""

    def addresses_found(separator: str) -> tuple[int, int]:
        having = [line for line in lines if any(map(_is_address, _split(line, separator)))]
        return len(having), sum(line.count(separator) for line in having)

    separator = max(SEPARATORS, key=addresses_found)
    rows = [_split(line, separator) for line in lines]
    listed = [at for at, cells in enumerate(rows) if any(map(_is_address, cells))]
    if not listed:
        raise UnreadableListError(
            f"No column named “email”, and no address, was found in the first {HEADER_WITHIN_LINES} lines."
        )
    width = max(len(rows[at]) for at in listed)
    filled = [sum(map(bool, cells)) for cells in rows[: listed[0]]]
    if max(filled, default=0) < min(width, 2):
        return _Layout(text, separator, listed[0], _columns([""] * width))
    header = max(range(len(filled)), key=lambda at: (filled[at], len(rows[at]) == width, at))
    return _Layout(text, separator, header + 1, _columns(rows[header]))


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _columns(headings: list[str]) -> list[Column]:
    if len(headings) > MAX_COLUMNS:
        raise UnreadableListError(f"The file has more than {MAX_COLUMNS} columns. Remove those that are not needed.")
    if any(len(heading) > MAX_CELL for heading in headings):
        raise UnreadableListError(f"A column's heading may have {MAX_CELL:,} characters.")
    return [Column(number, heading) for number, heading in enumerate(headings, 1)]


def _count_cells(layout: _Layout) -> None:
    rows = (cells for _, cells in layout.cells())
    while batch := list(islice(rows, 1_000)):
        for column, cells in zip(layout.columns, zip_longest(*batch, fillvalue=""), strict=False):
            if len(column.cells) < _CELLS_COUNTED:
                column.cells.update(cell[:MAX_CELL] for cell in cells if cell)
    for column in layout.columns:
        column.holds_addresses = 2 * sum(map(_is_address, column.cells)) >= max(len(column.cells), 1)


def _is_pasted(lines: list[str]) -> bool:
    """Whether the lines are addresses pasted from a mail program, and not a table.

    A table has a header, or as many addresses in each row. A mail program strings them along.
    """
    having = [line for line in lines if "@" in line]
    above = [line for line in lines[: lines.index(having[0])] if line.strip()] if having else []
    if not having or any(separator in line for line in above for separator in SEPARATORS):
        return False
    if any(line.count(">") > 1 and "\t" not in line for line in having) or having[0].lower().startswith(("to:", "cc:")):
        return True
    pieces = [[cells[0] for _, cells in _pasted_cells(line)] for line in having]
    counts = {len(line) for line in pieces}
    is_a_block = len(pieces) > 1 and len(counts) == 1
    return max(counts) > 1 and not is_a_block and all(_is_address(piece) for line in pieces for piece in line)


def _pasted_cells(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(io.StringIO(text), 1):
        line = re.sub(r"(?i)^\s*(to|cc|bcc):", "", line)
        # Outlook gives a contact with no name its address as one.
        line = re.sub(rf"(?<![^\s,;])\"?{_BARE_ADDRESS}\"? ?(?=<)", "", line)
        for piece in re.finditer(r"[^;@]*@[^;,\s>]*>?|[^;@]+", line):
            name, bracket, address = piece[0].strip(" ,\t\n").rpartition("<")
            family, _, given = name.strip(" \"'").partition(",")
            if address:
                yield number, [f"{given} {family} {bracket}{address}".strip()]
