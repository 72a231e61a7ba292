"""What every source hands over, and the checks that each record passes on its way in."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol, TypeVar
from urllib.parse import quote

from digest.errors import OperatorError

MAX_ID = 200
MAX_TITLE = 1_000
# Reference managers sometimes hold a whole paper as its abstract.
MAX_ABSTRACT = 200_000
MAX_AUTHORS = 10_000
MAX_CATEGORIES = 50
MAX_NAME = 500

_ARXIV_ID = re.compile(
    r"(?:(?:oai:)?arxiv(?:\.org)?:\s*|(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf)/)?"
    r"(?:(?P<new>\d{4}\.\d{4,5})|(?P<archive>[a-z-]+)(?:\.[a-z]{2})?/(?P<number>\d{7}))"
    r"(?:v(?P<version>\d{1,3}))?(?:\.pdf)?",
    re.IGNORECASE | re.ASCII,
)
_MARKED_ARXIV_ID = re.compile(
    r"(?:(?:arxiv|alphaxiv)\.org/(?:abs|pdf|html)/|(?:huggingface|hf)\.co/papers/|\barxiv[:. ] ?|(?<![\w/])abs/)"
    r"(\d{4}\.\d{4,5}|[a-z-]{2,20}(?:\.[a-z]{2})?/\d{7})(?!\d)",
    re.IGNORECASE | re.ASCII,
)

Raw = TypeVar("Raw")
Checkpoint = dict[str, Any]


class SourceError(OperatorError):
    """A source gave no usable answer. `retry_after` is how many seconds it asked to be left alone."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Attention:
    """How a paper is doing on Hugging Face."""

    featured_on: date
    upvotes: int = 0
    comments: int = 0
    stars: int = 0
    code_url: str = ""
    project_url: str = ""
    organisation: str = ""


@dataclass(frozen=True)
class PaperRecord:
    """A paper as a source describes it, TeX and all."""

    id: str
    title: str
    abstract: str = ""
    authors: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    published: date | None = None
    # The day it was news, which a revision does not move.
    listed_on: date | None = None
    # arXiv's version number; 0 from any other source, so that arXiv's wording wins.
    version: int = 0
    attention: Attention | None = None

    def __post_init__(self) -> None:
        for name, limit in (("id", MAX_ID), ("title", MAX_TITLE), ("abstract", MAX_ABSTRACT)):
            _check_text(name, getattr(self, name), limit)
        if not self.id.strip() or not self.id.isprintable():
            raise ValueError("the id is empty or holds control characters")
        if not self.title.strip():
            raise ValueError("the title is empty")
        for name, limit in (("authors", MAX_AUTHORS), ("categories", MAX_CATEGORIES)):
            if len(getattr(self, name)) > limit:
                raise ValueError(f"more than {limit:,} {name}")
            for entry in getattr(self, name):
                _check_text(f"entry of {name}", entry, MAX_NAME)


@dataclass
class Page:
    records: list[PaperRecord] = field(default_factory=list)
    # Why each broken record was left out.
    problems: list[str] = field(default_factory=list)
    # To be saved once the records are; handing it back resumes after this page.
    checkpoint: Checkpoint | None = None


class Source(Protocol):
    def pages(self, since: date, until: date | None, checkpoint: Checkpoint) -> Iterator[Page]:
        """Yield what is new from the checkpoint on, or from `since` where there is none; raise SourceError."""


def read_each(entries: Iterable[tuple[str, Raw]], read: Callable[[Raw], PaperRecord]) -> Page:
    """Read named entries one by one, so that a broken one costs only itself."""
    page = Page()
    for name, entry in entries:
        try:
            page.records.append(read(entry))
        except KeyError as error:
            page.problems.append(f"{name}: {error} is missing")
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            page.problems.append(f"{name}: {str(error)[:200]}")
    return page


def find_arxiv_ids(text: str) -> list[str]:
    """The ids in running text that are marked as arXiv's: by a link, a prefix or a DOI."""
    return [parsed[0] for found in _MARKED_ARXIV_ID.findall(text) if (parsed := parse_arxiv_id(found))]


def parse_arxiv_id(text: str) -> tuple[str, int] | None:
    """The bare id and the version (0 if none is named) in any usual spelling of an arXiv id."""
    match = _ARXIV_ID.fullmatch(text.strip())
    if not match:
        return None
    return match["new"] or f"{match['archive'].lower()}/{match['number']}", int(match["version"] or 0)


def address_of(key: str) -> str:
    """Where the paper with this arXiv id or DOI is; empty for any other id."""
    if is_doi(key):
        return f"https://doi.org/{quote(key)}"
    return f"https://arxiv.org/abs/{key}" if parse_arxiv_id(key) else ""


def is_doi(key: str) -> bool:
    return key.startswith("10.") and "/" in key


def require_arxiv_id(text: str) -> tuple[str, int]:
    if parsed := parse_arxiv_id(text):
        return parsed
    raise ValueError(f"{text[:40]!r} is not an arXiv id")


def _check_text(name: str, value: object, limit: int) -> None:
    if not isinstance(value, str):
        raise TypeError(f"the {name} is not text")
    if len(value) > limit:
        raise ValueError(f"the {name} is longer than {limit:,} characters")
