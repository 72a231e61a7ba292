"""RIS, as Zotero, EndNote and publishers export it."""

import re
from collections.abc import Iterator

import rispy

from digest.references.entries import Entry, Unread, make_entry, records_in

START = re.compile(r"^[ \t]*TY[ \t]+[-–]", re.IGNORECASE | re.MULTILINE)
_TAG = re.compile(r"^[ \t]*([A-Z][A-Z0-9])[ \t]{1,2}[-–](?:[ \t]|$)", re.MULTILINE)
# rispy would join these lines itself, in quadratic time.
_RUN_ON = re.compile(r"\n(?![A-Z][A-Z0-9]  - )")


def read(text: str) -> Iterator[Entry]:
    """Yield the entries. Each is parsed alone, since rispy drops or merges any record that lacks its closing line."""
    for place, record in records_in(text, START):
        yield _read_record(place, _RUN_ON.sub(" ", _TAG.sub(r"\1  - ", record)))


def _read_record(place: str, text: str) -> Entry:
    try:
        [record] = rispy.loads(f"{text}\nER  - \n", skip_unknown_tags=True)
    except (KeyError, TypeError, ValueError):
        return Unread(place, "the record is broken; each line should start with a tag such as “TI  - ”")

    def first(*names: str) -> str:
        return next((str(record[name]) for name in names if record.get(name)), "")

    return make_entry(
        place,
        title=first("title", "primary_title"),
        abstract=first("abstract", "notes_abstract"),
        authors=record.get("authors") or record.get("first_authors", ()),
        date=first("year", "publication_year", "date"),
        venue=first("secondary_title", "journal_name", "alternate_title3"),
        ids=[first("doi"), *record.get("urls", ())],
    )
