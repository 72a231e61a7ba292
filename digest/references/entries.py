"""What every format is read into."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from digest.errors import OperatorError
from digest.sources.identifiers import MAX_ID, find_arxiv_ids
from digest.sources.records import MAX_NAME, MAX_TITLE

MAX_ENTRIES = 10_000
TOO_MANY = f"There are more than {MAX_ENTRIES:,} entries. Add them in parts."
# More than this tells the ranker, or a citation, nothing more.
ABSTRACT_KEPT = 5_000
AUTHORS_KEPT = 100

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"{}]+")
# Reference managers keep a title's italics as HTML.
_MARKUP = re.compile(r"</?(?:i|b|em|p|sub|sup|scp?|span|jats:\w+)\b[^<>]{0,200}>", re.IGNORECASE)


class UnreadableLibraryError(OperatorError):
    """The file as a whole cannot be used."""


@dataclass(frozen=True)
class Reference:
    # Where it stands in its file, such as "line 12".
    place: str = ""
    title: str = ""
    abstract: str = ""
    authors: tuple[str, ...] = ()
    year: int | None = None
    venue: str = ""
    # An arXiv id where there is one, else a DOI.
    key: str = ""


@dataclass(frozen=True)
class Unread:
    place: str
    why: str

    def __str__(self) -> str:
        return f"{self.place}: {self.why}"


Entry = Reference | Unread


def make_entry(
    place: str, title: str, abstract: str, authors: Iterable[str], date: str, venue: str, ids: Iterable[str]
) -> Entry:
    """`ids` are the fields in which an arXiv id or a DOI may stand, the most trusted first."""
    title = _without_markup(title)
    key = _find_key(_storable(" ".join([*ids, venue])))
    if not re.search(r"\w", title) and not key:
        return Unread(place, "it has no title, arXiv id or DOI")
    if len(title) > MAX_TITLE:
        return Unread(place, f"its title is longer than {MAX_TITLE:,} characters")
    year = re.search(r"(?<!\d)(1[5-9]|20)\d\d(?!\d)", date)
    names = [_storable(name.strip()[:MAX_NAME]) for name in islice(authors, 2 * AUTHORS_KEPT) if name.strip()]
    return Reference(
        place=place,
        title=title,
        abstract=_without_markup(abstract[:ABSTRACT_KEPT]),
        authors=(*names[:AUTHORS_KEPT], "others") if len(names) > AUTHORS_KEPT else tuple(names),
        year=int(year[0]) if year else None,
        venue=_without_markup(venue[:MAX_NAME]),
        key=key,
    )


def _find_key(text: str) -> str:
    if on_arxiv := find_arxiv_ids(text):
        return on_arxiv[0]
    doi = _DOI.search(text.replace("\\", ""))
    return doi[0].rstrip(".,;").lower() if doi and len(doi[0]) <= MAX_ID and doi[0].isprintable() else ""


def _without_markup(text: str) -> str:
    return _storable(" ".join(html.unescape(_MARKUP.sub("", text)).split()))


def _storable(text: str) -> str:
    """JSON can spell characters that no database takes."""
    return re.sub("[\0\ud800-\udfff]", "", text)
