"""BibTeX and BibLaTeX, as Zotero, Google Scholar and DBLP export them."""

import logging
import re
from collections.abc import Iterator

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names

from digest.references.entries import MAX_ENTRIES, TOO_MANY, Entry, Unread, UnreadableLibraryError, make_entry

# Each broken entry is told to the reader instead.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

# More than is kept of any field.
FIELD_READ = 20_000
START = re.compile(r"^[ \t]*@[a-z]{2,30}[ \t]*[{(]", re.IGNORECASE | re.MULTILINE)
# Formulas and the arguments of macros, which keep their braces; then braces that only protect capitals.
_BRACES = re.compile(r"(\\[a-zA-Z]+\{[^{}]*\}|\\[^a-zA-Z]|\$[^$]{1,200}\$)|\{([^{}\\]*)\}")


def read(text: str) -> Iterator[Entry]:
    # The parser reads all before it gives anything. Half may be comments and abbreviations.
    if sum(1 for _ in re.finditer(r"@\w{0,30}\s{0,9}[{(]", text)) > 2 * MAX_ENTRIES:
        raise UnreadableLibraryError(TOO_MANY)
    for block in parse_string(text).blocks:
        place = f"line {(block.start_line or 0) + 1}"
        # A citation key or a field that is given twice does not spoil an entry.
        entry = block.ignore_error_block if isinstance(block, model.ParsingFailedBlock) else block
        if isinstance(entry, model.Entry):
            yield _read_entry(place, entry)
        elif entry is None:
            yield Unread(place, "the entry is broken; look for a missing brace, comma or quotation mark")


def _read_entry(place: str, entry: model.Entry) -> Entry:
    fields = {field.key.lower(): str(field.value) for field in entry.fields}
    if entry.get_parser_metadata("removed_enclosing") is None:
        fields = {name: re.sub(r'^[{"](.*)[}"]$', r"\1", value, flags=re.DOTALL) for name, value in fields.items()}

    def first(*names: str) -> str:
        return _unbraced(next((fields[name] for name in names if fields.get(name)), "")[:FIELD_READ])

    is_on_arxiv = (first("archiveprefix", "eprinttype") or "arxiv").lower() == "arxiv"
    return make_entry(
        place,
        title=first("title"),
        abstract=first("abstract"),
        authors=map(_unbraced, split_multiple_persons_names(fields.get("author", "")[:FIELD_READ])),
        date=first("year", "date"),
        venue=first("journal", "journaltitle", "booktitle"),
        ids=[f"arXiv:{first('eprint')}" if is_on_arxiv else "", *map(first, ("doi", "url", "volume", "note"))],
    )


def _unbraced(text: str) -> str:
    for _ in range(3):
        text = _BRACES.sub(lambda found: found[1] or found[2], text)
    return text
