"""Find the subscriber table in a CSV file as people save it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from accounts.csv_cells import undo_disarming

MAX_FILE_BYTES = 100_000_000
MAX_UPLOAD_BYTES = 40_000_000
UPLOAD_TOO_LARGE = (
    f"An upload may be {MAX_UPLOAD_BYTES // 1_000_000} MB. For more, run: inbox-papers import_subscribers"
)
MAX_ROWS = 1_000_000
HEADER_WITHIN_LINES = 50
SEPARATORS = ",;\t|"
_COLUMN_ALIASES = {
    "emailaddress": "email",
    "mail": "email",
    "fullname": "name",
    "interest": "interests",
    "topic": "topics",
    "subscriberemail": "email",
    "day": "weekday",
}

Row = dict[str, str]


class UnreadableListError(Exception):
    """The file as a whole cannot be used, so nothing was imported."""


def read_rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Yield each row that is not blank with its line number. Cells beyond the header are joined under `""`."""
    text = _read_text(path)
    separator, header_line, columns = _find_header(text)
    lines = islice(io.StringIO(text), header_line, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = header_line + 1
    try:
        for cells in reader:
            if line > header_line + MAX_ROWS:
                raise UnreadableListError(f"The file has more than {MAX_ROWS:,} rows. Split it.")
            if any(re.search(r"\n[^\n]*\S@\S", cell) and separator in cell for cell in cells):
                raise csv.Error("a quoted cell runs on into the rows below")
            row = {column: undo_disarming(cell.strip()) for column, cell in zip(columns, cells, strict=False)}
            if surplus := "".join(cells[len(columns) :]).strip():
                row[""] = surplus
            if any(row.values()) and _column_name(row.get("email", "")) != "email":
                yield line, row
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise UnreadableListError(f"Line {line}: {error}. Look for a quotation mark that is not closed.") from error


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UnreadableListError(f"The file is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnreadableListError("The file is not UTF-8 text. Save it as “CSV UTF-8”.") from error


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The separator, the header's line number (0 if there is none) and the names of the columns."""
    lines = [line[:100_000] for line in islice(io.StringIO(text), HEADER_WITHIN_LINES)]
    for number, line in enumerate(lines, 1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = [_column_name(cell) for cell in cells]
            if columns.count("email") > 1:
                raise UnreadableListError(f"Line {number} names more than one email column. Remove all but one.")
            if "email" in columns:
                return separator, number, _told_apart(columns)
    with_address = [line for line in lines if "@" in line]
    if with_address and not any(re.search(r"[,;\t|]\s*\w", line) for line in with_address):
        return max(SEPARATORS, key=with_address[0].count), 0, ["email"]
    raise UnreadableListError(f"No column named “email” in the first {HEADER_WITHIN_LINES} lines. Add a header row.")


def _told_apart(columns: list[str]) -> list[str]:
    """A column with no name, or with another's, may still say that someone left."""
    first = {column: place for place, column in reversed(list(enumerate(columns)))}
    return [name if name and first[name] == place else f"{name}#{place}" for place, name in enumerate(columns)]


def _column_name(heading: str) -> str:
    name = re.sub(r"[^a-z0-9@]", "", heading.lower())
    return _COLUMN_ALIASES.get(name, name)
