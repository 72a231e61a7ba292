"""EndNote's XML, which Zotero and Mendeley also write."""

import re
from collections.abc import Iterator

from digest.references.entries import Entry, UnreadableLibraryError, make_entry
from digest.sources.formulas import subscript, superscript
from digest.sources.records import SourceError
from digest.sources.safe_xml import Element, parse_sloppy_xml

START = re.compile(r"\A\s*(?:<\?xml[^>]{0,200}>\s*)?<xml>\s*<records[\s/>]")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_SCRIPTS = {"superscript": superscript, "subscript": subscript}


def read(text: str) -> Iterator[Entry]:
    try:
        # The encoding that it declares is no longer the one that it has.
        root = parse_sloppy_xml(_DECLARATION.sub("", text).encode())
    except SourceError as error:
        raise UnreadableLibraryError("The EndNote XML file is damaged or cut short. Export it again.") from error
    for number, record in enumerate(root.iterfind("records/record"), 1):
        yield _read_record(f"entry {number}", record)


def _read_record(place: str, record: Element) -> Entry:
    def texts(*paths: str) -> list[str]:
        return [text for path in paths for element in record.iterfind(path) if (text := _text(element))]

    def first(*paths: str) -> str:
        return next(iter(texts(*paths)), "")

    return make_entry(
        place,
        title=first("titles/title"),
        abstract=first("abstract"),
        authors=texts("contributors/authors/author"),
        date=first("dates/year", "dates/pub-dates/date"),
        venue=first("periodical/full-title", "titles/secondary-title"),
        ids=texts("electronic-resource-num", "urls/*/url"),
    )


def _text(element: Element) -> str:
    pieces = [element.text or ""]
    for styled in element:
        script = next((write for face, write in _SCRIPTS.items() if face in styled.get("face", "")), str)
        pieces += [script(styled.text or ""), styled.tail or ""]
    return "".join(pieces).strip()
