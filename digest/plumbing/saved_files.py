"""The text of a file that someone saved: plain text in any usual encoding, or an Excel workbook as CSV.

A small workbook can unpack to any size, so a stranger's file is read only through `capped_parsing.py`.
"""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from datetime import datetime
from itertools import islice

import chardet

# A sheet is known by what stands in its first rows.
_ROWS_TO_TELL_BY = 50
# What Excel and reference managers write. With rarer ones allowed, plain ASCII can pass for UTF-7.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "mac-roman", "cp850"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5"),
)
_NOT_TEXT = "The file is neither an .xlsx workbook nor text in an encoding that can be told. Save it as UTF-8 text."


class UnreadableFileError(Exception):
    pass


def text_of(content: bytes, sign: str) -> str:
    """The file's text, with lines that end in a line feed. Of a workbook, the sheet that matches `sign` is read."""
    text = _read_workbook(content, sign) if content.startswith(b"PK\3\4") else _decode(content)
    if "\0" in text:
        raise UnreadableFileError(_NOT_TEXT)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(content: bytes) -> str:
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise UnreadableFileError(_NOT_TEXT) from error


def _read_workbook(content: bytes, sign: str) -> str:
    try:
        # openpyxl warns of every style and extension that it skips.
        with warnings.catch_warnings(action="ignore"):
            return _read_sheet(content, sign)
    except (UnreadableFileError, MemoryError):
        raise
    # A damaged workbook can raise nearly anything.
    except Exception as error:
        raise UnreadableFileError(
            "The file is a ZIP archive, but not an .xlsx workbook that can be read. Save it as “CSV UTF-8”."
        ) from error


def _read_sheet(content: bytes, sign: str) -> str:
    # Slow to import, and seldom needed.
    import openpyxl

    sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False).worksheets
    for sheet in sheets:
        # Some programs state a size that leaves rows out.
        sheet.reset_dimensions()
    wanted = [sheet for sheet in sheets if re.search(sign, _as_csv(islice(sheet.values, _ROWS_TO_TELL_BY)))]
    if len(wanted) > 1:
        names = ", ".join(f"“{sheet.title[:40]}”" for sheet in wanted[:10])
        raise UnreadableFileError(f"Several sheets could be meant: {names}. Save each as a file of its own.")
    return _as_csv((wanted or sheets)[0].values)


def _as_csv(rows: Iterable[tuple[object, ...]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(cell.isoformat() if isinstance(cell, datetime) else cell for cell in row)
    return text.getvalue()
