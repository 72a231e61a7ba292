"""One record of arXiv's OAI-PMH, in any of its three formats. The harvest asks for arXivRaw, which says the most."""

import re
from dataclasses import replace
from datetime import date, timedelta
from email.utils import parsedate_to_datetime

from digest.sources.authors import family_names_in, given_name_first, split_authors
from digest.sources.identifiers import find_doi, require_arxiv_id
from digest.sources.records import PaperRecord
from digest.sources.remarks import code_link_in, publication_in, says_withdrawn
from digest.sources.safe_xml import Element, local_name, text_of

# From submission to announcement, over a weekend and holidays.
USUAL_DELAY = timedelta(days=7)


def read_record(record: Element) -> PaperRecord:
    body = record.find("{*}metadata/*")
    if body is None or local_name(body) not in _FORMATS:
        raise ValueError("the record is in none of arXiv's formats")
    paper_id, _ = require_arxiv_id(text_of(body, "id") or text_of(record, "header", "identifier"))
    paper, submissions = _FORMATS[local_name(body)](paper_id, body)
    if not submissions:
        raise ValueError("the record lists no version")
    changed_on = date.fromisoformat(text_of(record, "header", "datestamp")[:10])
    listed_on = _announced_on(paper_id, submissions, changed_on)
    return replace(paper, published=min(submissions), listed_on=listed_on, version=len(submissions))


def with_remarks(paper: PaperRecord, comment: str, journal: str, doi: str) -> PaperRecord:
    return replace(
        paper,
        source="arxiv",
        code_url=code_link_in(comment),
        publication=publication_in(journal, find_doi(doi), comment),
        is_withdrawn=says_withdrawn(comment, paper.abstract) or None,
    )


def month_of(paper_id: str) -> date:
    """The first day of the month in which the paper with this arXiv id was announced."""
    year, month = divmod(int(re.findall(r"\d{4}", paper_id)[0]), 100)
    return date(year + (1900 if year > 90 else 2000), month, 1)


def _read_own_format(paper_id: str, body: Element, authors: tuple[str, ...]) -> PaperRecord:
    categories = tuple(text_of(body, "categories").split())
    paper = PaperRecord(paper_id, text_of(body, "title"), text_of(body, "abstract"), authors, categories)
    return with_remarks(paper, text_of(body, "comments"), text_of(body, "journal-ref"), text_of(body, "doi"))


def _read_raw(paper_id: str, body: Element) -> tuple[PaperRecord, list[date]]:
    paper = _read_own_format(paper_id, body, split_authors(text_of(body, "authors")))
    versions = body.findall("{*}version")
    # A withdrawal is a version without files, and a later version undoes it.
    is_empty = [text_of(version, "size") == "0kb" or text_of(version, "source_type") == "I" for version in versions]
    paper = replace(paper, is_withdrawn=is_empty[-1] if any(is_empty) else bool(paper.is_withdrawn))
    return paper, [parsedate_to_datetime(text_of(version, "date")).date() for version in versions]


def _read_with_split_names(paper_id: str, body: Element) -> tuple[PaperRecord, list[date]]:
    authors = body.findall("{*}authors/{*}author")
    parts = [[text_of(author, part) for part in ("forenames", "keyname", "suffix")] for author in authors]
    paper = _read_own_format(paper_id, body, tuple(" ".join(filter(None, name)) for name in parts))
    paper = replace(paper, family_names=tuple(family for _, family, _ in parts))
    created = date.fromisoformat(text_of(body, "created"))
    month = month_of(paper_id)
    # That may be the day of the latest version.
    return paper, [created if (created - month).days < 31 else month]


def _read_dublin_core(paper_id: str, body: Element) -> tuple[PaperRecord, list[date]]:
    def texts(name: str) -> list[str]:
        return [element.text.strip() for element in body.iterfind(f"{{*}}{name}") if element.text]

    abstract, *comments = texts("description") or [""]
    paper = PaperRecord(paper_id, text_of(body, "title"), abstract, tuple(map(given_name_first, texts("creator"))))
    paper = replace(paper, family_names=family_names_in(texts("creator")))
    journal = next((name for name in texts("identifier") if not name.startswith(("http", "doi:"))), "")
    comment = " ".join(comments).removeprefix("Comment:")
    return with_remarks(paper, comment, journal, " ".join(texts("identifier"))), [
        *map(date.fromisoformat, texts("date"))
    ]


_FORMATS = {"arXivRaw": _read_raw, "arXiv": _read_with_split_names, "dc": _read_dublin_core}


def _announced_on(paper_id: str, submissions: list[date], changed_on: date) -> date:
    """The day on which the paper was announced, which arXiv does not give.

    It is taken to be the day of the last change, unless that change was a revision or an edit.
    """
    submitted_on = min(submissions)
    is_prompt = changed_on - submitted_on <= USUAL_DELAY
    # Ids are given out on announcement, so this month's id on an older submission means it sat in moderation.
    was_held = len(submissions) == 1 and paper_id.startswith(f"{changed_on:%y%m}.")
    return changed_on if is_prompt or was_held else submitted_on
