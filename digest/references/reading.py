"""Read a library in whichever format it has."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePath

from digest.references import bibtex, csl, csv_table, pasted_list, ris
from digest.references.entries import MAX_ENTRIES, TOO_MANY, Entry, UnreadableLibraryError

MAX_BYTES = 20 * 2**20
# Parsers make an object for each of these, and 10,000 real entries have fewer.
MAX_PARTS = 1_500_000
FORMATS = "BibTeX, RIS, CSL-JSON or Zotero's CSV"
TOO_LARGE = f"The file is larger than {MAX_BYTES // 2**20} MB. Export it in parts, or without notes."

Reader = Callable[[str], Iterator[Entry]]
_BY_SUFFIX: dict[str, Reader] = {
    ".bib": bibtex.read,
    ".ris": ris.read,
    ".json": csl.read,
    ".csv": csv_table.read,
    ".tsv": csv_table.read,
}


def read_library(name: str, content: bytes) -> list[Entry]:
    """Every entry, read or with the reason why not. Raises UnreadableLibraryError."""
    text = decode(content)
    if max(map(text.count, "{[=\n")) > MAX_PARTS:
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
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UnreadableLibraryError(f"The file is not UTF-8 text. Export it as {FORMATS}, in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")


def _reader_for(name: str, text: str) -> Reader:
    """The content decides before the name, which is often .txt."""
    if csl.START.match(text):
        return csl.read
    # Whichever comes first, since a note in one format can hold a citation in another.
    starts = {bibtex.read: bibtex.START.search(text), ris.read: ris.START.search(text)}
    first = min(
        ((found.start(), reader) for reader, found in starts.items() if found), key=lambda one: one[0], default=None
    )
    if csv_table.has_header(text[: first[0]] if first else text):
        return csv_table.read
    if first:
        return first[1]
    if text.lstrip().startswith(("<?xml", "<rdf", "<!", "<html", "%PDF", "%0 ", "PMID-", "{\\rtf")):
        raise UnreadableLibraryError(f"This format cannot be read. Export the library as {FORMATS}.")
    return _BY_SUFFIX.get(PurePath(name).suffix.lower(), pasted_list.read)
