"""A list of a reader's papers as a file, with their notes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from django.utils.text import slugify

from digest.library.citations import VOTES_AT_ONCE, cite_paper
from digest.papers.models import Paper
from digest.reading_list.entries import Entry, Row, entries_of
from digest.references.bibtex_export import PaperReference, as_paper, to_bibtex
from digest.references.entries import Reference
from digest.references.markdown import to_markdown
from digest.references.ris_export import to_ris

Format = Literal["bib", "ris", "md"]


class File(NamedTuple):
    name: str
    content_type: str
    text: str


def exported(rows: Sequence[Row], suffix: Format, title: str) -> File:
    name = f"{slugify(title, allow_unicode=True) or 'papers'}.{suffix}"
    if suffix == "md":
        return File(name, "text/markdown", to_markdown(title, _references(rows)))
    if suffix == "ris":
        return File(name, "application/x-research-info-systems", to_ris(_references(rows)))
    return File(name, "application/x-bibtex", to_bibtex(_references(rows)))


def _references(rows: Sequence[Row]) -> Iterator[PaperReference]:
    for start in range(0, len(rows), VOTES_AT_ONCE):
        yield from map(_cite, entries_of(rows[start : start + VOTES_AT_ONCE]))


def _cite(entry: Entry) -> PaperReference:
    paper = entry.paper
    if isinstance(paper, Paper):
        cited = cite_paper(paper)
    else:
        known = Reference(title=paper.title, authors=tuple(paper.authors), year=paper.year, venue=paper.venue)
        cited = as_paper(replace(known, key=paper.key))
    return replace(cited, abstract=paper.abstract, annotation=entry.note)
