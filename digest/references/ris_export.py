"""References as RIS."""

from collections.abc import Iterable
from typing import Any

import rispy

from digest.references.bibtex_export import PaperReference, family_name_first
from digest.sources.identifiers import address_of, is_doi


def to_ris(references: Iterable[PaperReference]) -> str:
    # One by one, since rispy numbers the records of a list in lines that reference managers do not know.
    return "".join(rispy.dumps([_record(reference)]).partition("\n")[2] + "\n" for reference in references)


def _record(reference: PaperReference) -> dict[str, Any]:
    texts = {
        "type_of_reference": "JOUR" if reference.venue else "UNPB",
        "title": reference.title,
        "year": str(reference.year or ""),
        "secondary_title": reference.venue,
        "abstract": reference.abstract,
        "doi": reference.key if is_doi(reference.key) else "",
    }
    lists = {
        "authors": list(map(family_name_first, reference.authors)),
        "urls": [address_of(reference.key) or reference.link],
        "notes": [reference.annotation, "Withdrawn" if reference.is_withdrawn else ""],
    }
    # A line break in a value could start another field.
    record: dict[str, Any] = {name: " ".join(text.split()) for name, text in texts.items() if text}
    return record | {name: [" ".join(text.split()) for text in own if text] for name, own in lists.items()}
