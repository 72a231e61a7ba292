"""Read a library in whichever format it has."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePath

from digest.plumbing.saved_files import UnreadableFileError, text_of
from digest.references import bibtex, csl, csv_table, endnote_xml, pasted_list, ris, tagged
from digest.references.entries import MAX_ENTRIES, TOO_MANY, Entry, UnreadableLibraryError
from digest.references.other_formats import name_of_format

MAX_BYTES = 20 * 2**20
# Parsers make an object for each of these, and 10,000 real entries have fewer.
MAX_PARTS = 1_500_000
FORMATS = "BibTeX, RIS, PubMed (.nbib), EndNote, Web of Science, CSL-JSON or CSV"
TOO_LARGE = f"The file is larger than {MAX_BYTES // 2**20} MB. Export it in parts, or without notes."

Reader = Callable[[str], Iterator[Entry]]
_BY_SUFFIX: dict[str, Reader] = {
    ".bib": bibtex.read,
    ".ris": ris.read,
    ".json": csl.read,
    ".csv": csv_table.read,
    ".tsv": csv_table.read,
    ".xlsx": csv_table.read,
}
_BY_START: dict[re.Pattern[str], Reader] = {
    bibtex.START: bibtex.read,
    ris.START: ris.read,
    **{known.start: known.read for known in tagged.FORMATS},
}


def read_library(name: str, content: bytes) -> list[Entry]:
    """Every entry, read or with the reason why not. Raises UnreadableLibraryError."""
    text = decode(content)
    if max(map(text.count, "{[=<\n")) > MAX_PARTS:
        raise UnreadableLibraryError(f"The file has more than {MAX_PARTS:,} lines, fields or brackets. Split it.")
    entries = list(islice(_reader_for(name, text)(text), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise UnreadableLibraryError(TOO_MANY)
    if not entries:
        raise UnreadableLibraryError(f"No entries were found. Use {FORMATS}, or a title or arXiv link a line.")
    return entries


def decode(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise UnreadableLibraryError(TOO_LARGE)
    if content.startswith(b"%PDF"):
        raise _another_format("a PDF")
    try:
        return text_of(content, sign="(?i)title").replace("\N{NO-BREAK SPACE}", " ")
    except UnreadableFileError as error:
        raise UnreadableLibraryError(str(error)) from error


def _reader_for(name: str, text: str) -> Reader:
    """The content decides before the name, which is often .txt."""
    if csl.START.match(text):
        return csl.read
    if endnote_xml.START.match(text):
        return endnote_xml.read
    # Whichever comes first, since a note in one format can hold a citation in another.
    starts = {found.start(): reader for start, reader in _BY_START.items() if (found := start.search(text))}
    first = min(starts, default=len(text))
    if csv_table.has_header(text[:first]):
        return csv_table.read
    if starts:
        return starts[first]
    if other := name_of_format(text):
        raise _another_format(other)
    return _BY_SUFFIX.get(PurePath(name).suffix.lower(), pasted_list.read)


def _another_format(name: str) -> UnreadableLibraryError:
    return UnreadableLibraryError(f"This is {name}, which cannot be read. Export the library as {FORMATS}.")
