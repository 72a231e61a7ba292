"""Read a library in whichever format it has."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePath

from digest.plumbing.capped_parsing import Caps, parse_capped
from digest.plumbing.saved_files import UnreadableFileError, text_of
from digest.references import bibtex, csl, csv_table, endnote_xml, id_lists, markdown, pasted_list, ris, tagged
from digest.references.entries import MAX_ENTRIES, TOO_MANY, Entry, Reference, Unread, UnreadableLibraryError
from digest.references.other_formats import name_of_format

MAX_BYTES = 20 * 2**20
CAPS = Caps(seconds=40, memory_megabytes=500, output_megabytes=60)
FORMATS = "BibTeX, RIS, PubMed (.nbib), EndNote, Web of Science, CSL-JSON or CSV"
TOO_LARGE = f"The file is larger than {MAX_BYTES // 2**20} MB. Export it in parts, or without notes."

Parser = Callable[[str], Iterator[Entry]]
_BY_SUFFIX: dict[str, Parser] = {
    ".bib": bibtex.read,
    ".ris": ris.read,
    ".json": csl.read,
    ".csv": csv_table.read,
    ".tsv": csv_table.read,
    ".xlsx": csv_table.read,
}
_BY_START: dict[re.Pattern[str], Parser] = {
    bibtex.START: bibtex.read,
    ris.START: ris.read,
    **{known.start: known.read for known in tagged.FORMATS},
}


def read_library(name: str, content: bytes) -> list[Entry]:
    """Every entry, read or with the reason why not. Raises UnreadableLibraryError."""
    require_readable(content)
    found = parse_capped(_parse, content, PurePath(name).suffix.lower(), caps=CAPS, refusal=UnreadableLibraryError)
    return [Unread(**one) if "why" in one else Reference(**one | {"authors": tuple(one["authors"])}) for one in found]


def require_readable(content: bytes) -> None:
    """Raise UnreadableLibraryError for what can be told without parsing: the file is too large, or is a PDF."""
    if len(content) > MAX_BYTES:
        raise UnreadableLibraryError(TOO_LARGE)
    if content.startswith(b"%PDF"):
        raise _another_format("a PDF")


def _parse(content: bytes, suffix: str) -> Iterator[dict[str, object]]:
    text = decode(content)
    entries = list(islice(_parser_for(suffix, text)(text), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise UnreadableLibraryError(TOO_MANY)
    if not entries:
        raise UnreadableLibraryError(f"No entries were found. Use {FORMATS}, or a title, link or id a line.")
    return map(vars, entries)


def decode(content: bytes) -> str:
    require_readable(content)
    try:
        return text_of(content, sign="(?i)title").replace("\N{NO-BREAK SPACE}", " ")
    except UnreadableFileError as error:
        raise UnreadableLibraryError(str(error)) from error


def _parser_for(suffix: str, text: str) -> Parser:
    """The parser for the text's format. The content decides before the file's name, which is often .txt."""
    if markdown.START.match(text):
        return markdown.read
    if csl.START.match(text):
        return csl.read
    if endnote_xml.START.match(text):
        return endnote_xml.read
    # Whichever comes first, since a note in one format can hold a citation in another.
    starts = {found.start(): parser for start, parser in _BY_START.items() if (found := start.search(text))}
    first = min(starts, default=len(text))
    if csv_table.has_header(text[:first]):
        return csv_table.read
    if starts:
        return starts[first]
    if _BY_SUFFIX.get(suffix) is csv_table.read and csv_table.has_column_of_ids(text):
        return csv_table.read
    # A spreadsheet may hold just ids, with no header.
    if id_lists.is_list_of_ids(text):
        return pasted_list.read
    if other := name_of_format(text):
        raise _another_format(other)
    return _BY_SUFFIX.get(suffix, pasted_list.read)


def _another_format(name: str) -> UnreadableLibraryError:
    return UnreadableLibraryError(f"This is {name}, which cannot be read. Export the library as {FORMATS}.")
