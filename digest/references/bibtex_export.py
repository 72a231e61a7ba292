"""References as BibTeX that compiles."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from digest.references.entries import Reference
from digest.references.imprints import first_and_last, named_imprint
from digest.references.tex_writing import checked, escape, preamble_for
from digest.sources.identifiers import address_of, is_doi, parse_arxiv_id
from digest.sources.records import Imprint
from digest.sources.remarks import is_preprint_server
from digest.text.names import is_group, letters_of, parts_of
from digest.text.words import fold


@dataclass(frozen=True)
class PaperReference(Reference):
    """What the catalogue knows besides."""

    link: str = ""
    is_withdrawn: bool = False
    # The title as its source wrote it, if that was TeX.
    tex_title: str = ""
    # The reader's own note.
    annotation: str = ""
    # None for a paper that is not published, or whose journal is not known.
    imprint: Imprint | None = None
    # Of the published version.
    doi: str = ""
    family_names: tuple[str, ...] = ()
    is_retracted: bool = False
    # For a published version that is worded otherwise than its preprint.
    preprint: Reference | None = None
    # For a preprint: the DOI or the journal of its published version.
    published_as: str = ""

    @property
    def is_retitled(self) -> bool:
        return self.preprint is not None and self.preprint.title != self.title

    @property
    def cited_doi(self) -> str:
        return self.doi or (self.key if is_doi(self.key) and not self.is_retitled else "")

    @property
    def cited_address(self) -> str:
        return address_of(self.doi if self.is_retitled else self.key) or self.link

    @property
    def notes(self) -> list[str]:
        fate = "Retracted" if self.is_retracted else "Withdrawn" if self.is_withdrawn else ""
        return list(filter(None, [fate, self.published_as and f"Preprint. Published version: {self.published_as}"]))

    @property
    def cited_year(self) -> int | None:
        return (self.imprint and self.imprint.year) or self.year


def to_bibtex(references: Iterable[Reference]) -> str:
    seen: Counter[str] = Counter()
    entries = []
    for reference in references:
        key = _citation_key(reference)
        seen[key] += 1
        entries.append(_entry(key if seen[key] == 1 else f"{key}-{seen[key]}", as_paper(reference)))
    text = "\n".join(entries)
    return f"@preamble{{{{{preamble}}}}}\n\n{text}" if (preamble := preamble_for(text)) else text


def as_paper(reference: Reference) -> PaperReference:
    """Of an uploaded reference, only the venue's name is kept."""
    if isinstance(reference, PaperReference):
        return reference
    is_published = reference.venue and not is_preprint_server(reference.venue)
    return PaperReference(**vars(reference), imprint=named_imprint(reference.venue) if is_published else None)


def _entry(key: str, reference: PaperReference) -> str:
    is_on_arxiv = bool(parse_arxiv_id(reference.key))
    kind, place = _kind_and_place(reference)
    family_names = set(reference.family_names)
    fields = {
        # The inner braces keep a style from lowering capitals.
        "title": f"{{{_title(reference)}}}",
        "author": " and ".join(_author(name, family_names) for name in reference.authors),
        "year": str(reference.cited_year or ""),
        **{name: escape(text) for name, text in place.items()},
        "eprint": reference.key if is_on_arxiv else "",
        "archivePrefix": "arXiv" if is_on_arxiv else "",
        "doi": re.sub(r"[{}\\]", "", reference.cited_doi),
        "url": re.sub(r"[{}\\]", "", reference.cited_address),
        "note": escape(". ".join(reference.notes)),
        "annote": escape(" ".join(reference.annotation.split())),
    }
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{body}}}\n"


def _kind_and_place(reference: PaperReference) -> tuple[str, dict[str, str]]:
    if not (imprint := reference.imprint):
        return "misc", {"howpublished": reference.venue}
    pages = "--".join(filter(None, first_and_last(imprint.pages)))
    if imprint.is_proceedings:
        return "inproceedings", {"booktitle": imprint.name, "volume": imprint.volume, "pages": pages}
    return "article", {"journal": imprint.name, "volume": imprint.volume, "number": imprint.issue, "pages": pages}


def _title(reference: PaperReference) -> str:
    # A dollar sign that is left in the plain title is a price, which TeX would take for a formula.
    return checked(reference.tex_title if "$" not in reference.title else "") or escape(reference.title)


def _author(name: str, family_names: Collection[str]) -> str:
    """The name as BibTeX parts it. Braces keep a style from shortening "LHCb collaboration" to "L. collaboration"."""
    family, given, suffix = parts_of(name, family_names)
    is_one_word = is_group(name) or (name in family_names and " " in name)
    if is_one_word or name.count(",") > 2 or name.strip().endswith(","):
        return f"{{{escape(name)}}}"
    # Left to itself, BibTeX takes the last word for the family name.
    is_told = family in family_names or suffix or " " in family
    return escape(", ".join(filter(None, (family, suffix, given))) if is_told else name)


def _citation_key(reference: Reference) -> str:
    """A paper's key ends in its id, or else its title, so that entries that were saved one by one never clash."""
    # Always by the guess: a journal tells the family names later, and a key that is in use must not change.
    # Nor when the journal's title or authors replace the preprint's.
    first = (isinstance(reference, PaperReference) and reference.preprint) or reference
    family = letters_of(parts_of("".join(first.authors[:1])).family)
    word = next((word for word in re.findall(r"[a-z0-9]+", fold(first.title)) if len(word) > 3), "")
    key = re.sub(r"[^a-z0-9]", "", f"{family}{reference.year or ''}{word}")[:60] or "paper"
    if not isinstance(reference, PaperReference):
        return key
    if parse_arxiv_id(reference.key):
        return f"{key}-{reference.key.replace('/', '-')}"
    return f"{key}-{hashlib.sha256((reference.key or fold(reference.title)).encode()).hexdigest()[:8]}"
