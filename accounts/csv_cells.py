"""Cells that a spreadsheet shows as text, and lists inside a cell. Each function here has its exact opposite."""

import re
from collections.abc import Iterable

# Where lists are parted by semicolons, a spreadsheet starts a new cell at each, quoted or not.
_FORMULA = r"""(?=['"\s]*[=+\-@＝＋－＠])"""


def disarm(cell: str) -> str:
    """The cell with an apostrophe before any formula, which keeps a spreadsheet from running it."""
    return re.sub(rf"(^|;){_FORMULA}", r"\1'", cell)


def undo_disarming(cell: str) -> str:
    return re.sub(rf"(^|;)'{_FORMULA}", r"\1", cell) if "'" in cell else cell


def join_phrases(phrases: Iterable[str]) -> str:
    return "|".join(re.sub(r"([\\|])", r"\\\1", phrase) for phrase in phrases)


def split_phrases(cell: str) -> list[str]:
    return [re.sub(r"\\([\\|])", r"\1", phrase) for phrase in re.findall(r"(?:\\[\\|]|[^|\n])+", cell)]
