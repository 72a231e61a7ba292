"""A journal's RSS or Atom feed. Publishers bind one prefix to different namespaces, so elements go by local name.

feedparser is not used, since it loses many of the authors, and takes "n<k and m>2" for a tag.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urljoin

from dateutil import parser
from lxml import etree

from digest.sources.arxiv_records import month_of
from digest.sources.authors import family_names_in, given_name_first
from digest.sources.feed_text import abstract_of, author_line, journal_name, names_in
from digest.sources.html_to_text import line_of, paragraphs_of
from digest.sources.http import Http, TemporaryError
from digest.sources.identifiers import find_arxiv_ids, find_doi, hashed_key, is_preprint_doi, link_key, without_tracking
from digest.sources.notices import is_notice_section
from digest.sources.records import (
    JOURNAL,
    MAX_NAME,
    Checkpoint,
    Imprint,
    Page,
    PaperRecord,
    Publication,
    SourceError,
    read_each,
)
from digest.sources.remarks import (
    is_front_section,
    is_marked_retracted,
    is_news_item,
    is_preprint_server,
    publication_in,
    split_withdrawn,
)
from digest.sources.safe_xml import Element, local_name, parse_sloppy_xml
from digest.sources.subtitles import whole_title

NAME = "feed"
MAX_BYTES = 10_000_000
MAX_ITEMS = 5_000
# An item that turns up with a date this recent is news today: journals date by issue, and list late.
LATE_ITEMS_ARE_NEW_FOR = timedelta(days=60)

_NOT_A_FEED = "the reply is not an RSS or Atom feed; give the feed's address, not the journal's page"
_ITEMS = ("{*}item", "{*}entry")
_TAYLOR_AND_FRANCIS = "10.1080/"


@dataclass
class Feed:
    url: str
    http: Http
    categories: Sequence[str] = ()

    def pages(self, since: date, until: date | None, checkpoint: Checkpoint) -> Iterator[Page]:
        """Yield all that the feed holds as one page, since a feed has no days to ask for."""
        http = replace(self.http, max_bytes=MAX_BYTES)
        page = http.get_reply(self.url, {}, lambda reply: parse_feed(reply.body, self.url, reply.charset))
        today = datetime.now(UTC).date()
        for place, record in enumerate(page.records):
            if record.categories == (JOURNAL,):
                record = replace(record, categories=(*self.categories, JOURNAL))
            is_news = (
                checkpoint
                and record.listed_on
                and today - record.listed_on < LATE_ITEMS_ARE_NEW_FOR
                and record.source == NAME
            )
            page.records[place] = replace(record, listed_on=today) if is_news else record
        yield replace(page, checkpoint={"read_on": today.isoformat()}, keeps_old=True)

    def look_up(self, key: str) -> Page:
        return Page()


class _Item:
    def __init__(self, element: Element) -> None:
        self.children: dict[str, list[Element]] = defaultdict(list)
        for child in element.iterchildren(etree.Element):
            self.children[local_name(child).lower()].append(child)

    def texts(self, *names: str) -> list[str]:
        return [text for name in names for child in self.children[name] if (text := _inner(child).strip())]

    def text(self, *names: str) -> str:
        return next(iter(self.texts(*names)), "")

    def link(self, base: str) -> str:
        alternates = [
            link.get("href") or link.text for link in self.children["link"] if link.get("rel") in (None, "alternate")
        ]
        links = [_resolved(base, link) for link in alternates if link] + self.texts("url", "guid", "id")
        return next(filter(None, map(without_tracking, links)), "")


def parse_feed(body: bytes, base: str = "", charset: str = "") -> Page:
    """The papers in an RSS or Atom feed. `charset` is the one that the server named."""
    if re.match(rb"\W*(doctype )?html", body[:200], re.IGNORECASE):
        raise TemporaryError(_NOT_A_FEED)
    root = parse_sloppy_xml(body, charset)
    if local_name(root) not in ("rss", "RDF", "feed"):
        raise TemporaryError(_NOT_A_FEED)
    channel = _Item(next(root.iterchildren("{*}channel"), root))
    title = line_of(channel.text("publicationname", "title"))[:MAX_NAME]
    # One within another is part of its text, as the cell of a table is.
    items = [item for item in root.iter(*_ITEMS) if next(item.iterancestors(*_ITEMS), None) is None]
    if title.startswith("Feed error"):
        raise SourceError(f"{title[:100]}: {line_of(channel.text('description', 'subtitle'))[:200]}")
    if len(items) > MAX_ITEMS:
        raise SourceError(f"the feed has more than {MAX_ITEMS:,} items")
    read = list(map(_Item, items))
    # Some feeds give every item the journal's own page.
    uses = Counter(link for link, _ in {(item.link(base), item.text("title")) for item in read})
    named = ((f"item {number}", item) for number, item in enumerate(read, 1))
    return read_each(named, lambda item: _read_item(item, title, item.link(base), uses[item.link(base)] == 1))


def _read_item(item: _Item, journal: str, link: str, is_own_link: bool) -> PaperRecord:
    title, is_withdrawn = split_withdrawn(marked_title := whole_title(line_of(item.text("title"))))
    bodies = item.texts("encoded", "content", "description", "summary")
    paragraphs = [paragraph for body in bodies for paragraph in paragraphs_of(body)]
    # ScienceDirect has no elements for these.
    lines = {name.lower(): rest.strip() for name, _, rest in (line.partition(":") for line in paragraphs)}
    names = [*item.texts("doi", "identifier", "guid", "id"), link if is_own_link else ""]
    arxiv_ids = find_arxiv_ids(" ".join(names))
    doi = next(filter(None, map(find_doi, names)), "")
    page_key = link_key(link) if is_own_link else ""
    written = names_in(_author_fields(item, paragraphs), is_run_together=doi.startswith(_TAYLOR_AND_FRANCIS))
    authors = tuple(map(given_name_first, written))
    day = _day(item.text("publicationdate", "date", "published", "pubdate", "updated") or lines.get("publication date"))
    record = PaperRecord(
        id=next(iter(arxiv_ids), "")
        or doi
        or page_key
        or hashed_key(NAME, f"{journal} {title} {item.text('guid', 'id')}"),
        title=title,
        abstract=abstract_of(bodies, title, authors),
        authors=authors,
        family_names=family_names_in(written),
        categories=(JOURNAL,),
        published=day,
        listed_on=day,
        source=NAME,
        only_fills_gaps=True,
        is_withdrawn=is_withdrawn or None,
        is_front_matter=is_news_item(doi or link)
        or any(map(is_front_section, item.texts("section", "category", "type")))
        or any(map(is_notice_section, item.texts("section", "type"))),
    )
    if arxiv_ids:
        return _from_arxiv(record, item, doi if not doi.startswith("10.48550/") else "")
    venue = line_of(item.text("publicationname", "source") or lines.get("source", "").partition(",")[0] or journal)
    venue = journal_name(venue[:MAX_NAME])
    if is_preprint_doi(doi) or is_preprint_server(venue):
        return replace(record, link=link, aliases=(page_key,), server=venue)
    imprint = _imprint(item, venue, lines.get("source", ""), day)
    publication = Publication(imprint.name, doi, is_retracted=is_marked_retracted(marked_title), imprint=imprint)
    return replace(record, link=link, aliases=(page_key,), publication=publication)


def _imprint(item: _Item, journal: str, source_line: str, day: date | None) -> Imprint:
    named = {name.lower(): number for name, number in re.findall(r"\b(Volume|Issue) (\d[\w–-]*)", source_line)}
    return Imprint(
        name=journal,
        volume=item.text("volume") or named.get("volume", ""),
        issue=item.text("number") or named.get("issue", ""),
        pages="-".join(dict.fromkeys(item.texts("startingpage", "endingpage"))),
        year=cover.year if (cover := _day(item.text("coverdate")) or day) else None,
    )


def _from_arxiv(record: PaperRecord, item: _Item, doi: str) -> PaperRecord:
    """Complete a record from one of arXiv's feeds, which also list revisions and old papers that gained a category."""
    day = record.published
    month = month_of(record.id)
    if item.text("announce_type").startswith("replace") or (day and day - month > timedelta(days=35)):
        day = month
    categories = tuple(category.get("term") or category.text or "" for category in item.children["category"])
    publication = publication_in(item.text("journal_reference"), doi, "")
    return replace(record, categories=categories, published=day, listed_on=day, source="arxiv", publication=publication)


def _author_fields(item: _Item, paragraphs: list[str]) -> list[str]:
    in_atom = [name for author in item.children["author"] if (name := author.findtext("{*}name"))]
    # RSS writes "address (Name)".
    in_rss = [re.sub(r"^\S+@\S+\s*\(?|\)$", "", text) if "@" in text else text for text in item.texts("author")]
    fields = item.texts("creator") or in_atom or in_rss or item.texts("authors")
    return list(filter(None, map(line_of, fields or [author_line(paragraphs)])))


def _day(text: str | None) -> date | None:
    """The date in the text, as the publisher's own calendar has it. A month alone is its first day."""
    with suppress(ValueError, ArithmeticError):
        if text and re.search(r"\d{4}", text):
            day = parser.parse(text[:80], default=datetime(1, 1, 1, tzinfo=UTC), fuzzy=True, ignoretz=True).date()
            return day if day.year > 1_600 else None
    return None


def _resolved(base: str, link: str) -> str:
    with suppress(ValueError):
        return urljoin(base, link.strip())
    return ""


def _inner(element: Element) -> str:
    """The markup inside the element, which may be escaped or stand there as elements.

    Each child is copied, since a copy leaves out the namespaces that it does not use.
    """
    return (element.text or "") + "".join(etree.tostring(copy(child), encoding="unicode") for child in element)
