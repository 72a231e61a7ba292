"""Find the subscriber table in a file as people save it, or in addresses pasted from a mail program.

This runs in a child process with caps, and so imports nothing of Django's.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat, zip_longest

from accounts.addresses import read_entries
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
_NEARLY_AN_ADDRESS = re.compile(r"@|\w\.[a-z]{2,}$")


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
    entries = read_entries(cell) if "@" in cell and len(cell) <= MAX_CELL else []
    return bool(entries) and all(entry.looks_right for entry in entries)


def _find_layout(text: str) -> _Layout:
    lines = [line[:100_000] for line in islice(io.StringIO(text), 2 * HEADER_WITHIN_LINES)]
    tables = {separator: [_split(line, separator) for line in lines] for separator in SEPARATORS}
    # The row and the column of each address, if that is the separator.
    places = {
        separator: [(at, column) for at, row in enumerate(rows) for column, cell in enumerate(row) if _is_address(cell)]
        for separator, rows in tables.items()
    }
    for at, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            cells = tables[separator][at]
            named = {column for column, cell in enumerate(cells) if use_by_heading(cell) == "email"}
            heads_addresses = any(row > at and column in named for row, column in places[separator])
            if named and not any(map(_is_address, cells)) and (heads_addresses or not any(places.values())):
                return _Layout(text, separator, at + 1, _columns(cells))
    if _is_pasted(lines):
        return _Layout(text, "", 0, _columns([""]))

    def addresses_found(separator: str) -> tuple[int, int]:
        having = {at for at, _ in places[separator]}
        return len(having), sum(lines[at].count(separator) for at in having)

    separator = max(SEPARATORS, key=addresses_found)
    if not places[separator]:
        raise UnreadableListError(
            f"No column named “email”, and no address, was found in the first {HEADER_WITHIN_LINES} lines."
        )
    lines_skipped, headings = _header_above(tables[separator], places[separator])
    return _Layout(text, separator, lines_skipped, _columns(headings))


def _header_above(rows: list[list[str]], addresses: list[tuple[int, int]]) -> tuple[int, list[str]]:
    """How many rows stand above the first person, and the headings among them, which may all be empty.

    Of two rows that could be the header, the upper is taken. If that is wrong, the lower is named as left out.
    """
    first, column = addresses[0]
    width = max(len(rows[at]) for at, _ in addresses)
    over_it = [row[column] if column < len(row) else "" for row in rows[:first]]
    worded = [sum(any(map(str.isalpha, cell)) for cell in row) for row in rows[:first]]
    first = next(
        (at for at, cell in enumerate(over_it) if len(rows[at]) == width and _NEARLY_AN_ADDRESS.search(cell)), first
    )

    def likeness(at: int) -> tuple[bool, int, bool]:
        return bool(re.search(r"(?i)\be?mail", over_it[at])), worded[at], len(rows[at]) == width

    header = max((at for at in range(first) if worded[at] >= min(width, 2)), key=likeness, default=None)
    return (first, [""] * width) if header is None else (header + 1, rows[header])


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
        by_column = chain(zip_longest(*batch, fillvalue=""), repeat([""] * len(batch)))
        for column, cells in zip(layout.columns, by_column, strict=False):
            if len(column.cells) < _CELLS_COUNTED:
                column.cells.update(cell[:MAX_CELL] for cell in cells)
    for column in layout.columns:
        filled = list(filter(None, column.cells))
        column.holds_addresses = 2 * sum(map(_is_address, filled)) >= max(len(filled), 1)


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
    entries = [read_entries(line) for line in having]
    counts = set(map(len, entries))
    is_a_block = len(entries) > 1 and len(counts) == 1
    has_several = any(sum(entry.looks_right for entry in line) > 1 for line in entries)
    are_all_right = all(entry.looks_right for line in entries for entry in line)
    is_one_line = sum(1 for line in lines if line.strip()) == 1
    return has_several and not is_a_block and (are_all_right or is_one_line)


def _pasted_cells(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(io.StringIO(text), 1):
        for address, name in read_entries(line):
            yield number, [f'"{name}" <{address}>' if name else address]
