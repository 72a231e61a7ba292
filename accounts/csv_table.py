"""A subscriber list as columns and rows."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from accounts import csv_layout
from accounts.csv_cells import undo_disarming
from accounts.csv_columns import FIELD_USES, Column, assign_uses
from accounts.csv_layout import UnreadableListError as UnreadableListError
from accounts.csv_words import plain_name
from digest.plumbing.capped_parsing import Caps, parse_capped

MAX_FILE_BYTES = 100_000_000
MAX_UPLOAD_BYTES = 40_000_000
UPLOAD_TOO_LARGE = (
    f"An upload may be {MAX_UPLOAD_BYTES // 1_000_000} MB. For more, run: inbox-papers import_subscribers"
)

Row = dict[str, str]
# The answers that get mail, by column.
Answers = Mapping[str, Collection[str]]


@dataclass
class Table:
    columns: list[Column]
    # Each row's line number, its cells, and whatever stands beyond the header. They can be read once.
    lines: Iterator[tuple[int, list[str], str]]

    def rows(self, keys: list[str]) -> Iterator[tuple[int, Row]]:
        """Each row with its line number, and its cells under `keys`. Cells beyond the header are joined under `""`."""
        for line, cells, surplus in self.lines:
            row = {key: undo_disarming(cell) for key, cell in zip(keys, cells + [""] * len(keys), strict=False)}
            if surplus:
                row[""] = surplus
            yield line, row


def read_table(path: Path, choices: Mapping[str, str], answers: Answers | None = None) -> Table:
    """Parse the file into columns and rows, and give each column a use, as `assign_uses` does."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableListError(f"The file is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")
    found = parse_capped(csv_layout.parse, content, caps=caps_for(len(content)), refusal=UnreadableListError)
    columns = [
        Column(number, heading, Counter(cells), holds_addresses)
        for number, (heading, cells, holds_addresses) in enumerate(next(found), 1)
    ]
    try:
        assign_uses(columns, choices, answers)
    except ValueError as error:
        raise UnreadableListError(str(error)) from error
    return Table(columns, found)


def caps_for(size: int) -> Caps:
    """The caps on parsing a file of this size. They grow with its own bytes, and not with what it claims to hold."""
    megabytes = size // 1_000_000
    return Caps(30 + 10 * megabytes, 400 + 10 * megabytes, 50 + 4 * megabytes)


def read_rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Each row that is not blank with its line number, and its cells by their headings in small letters."""
    table = read_table(path, {})
    names = [column.key if column.use in FIELD_USES else plain_name(column.heading) for column in table.columns]
    yield from table.rows(
        [name if name and names.index(name) == at else f"{name}#{at}" for at, name in enumerate(names)]
    )
