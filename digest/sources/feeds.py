"""A journal's RSS or Atom feed. Publishers bind one prefix to different namespaces, so elements go by local name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urljoin

from dateutil import parser
from lxml import etree

from digest.sources.arxiv_records import month_of
from digest.sources.authors import given_name_first, split_authors
from digest.sources.html_to_text import line_of, paragraphs_of
from digest.sources.http import Http, TemporaryError
from digest.sources.identifiers import find_arxiv_ids, find_doi, hashed_key, is_preprint_doi, link_key, without_tracking
from digest.sources.records import JOURNAL, MAX_NAME, Checkpoint, Page, PaperRecord, Publication, SourceError, read_each
from digest.sources.remarks import is_marked_retracted, publication_in, split_withdrawn
from digest.sources.safe_xml import Element, local_name, parse_sloppy_xml

NAME = "feed"
MAX_BYTES = 10_000_000
MAX_ITEMS = 5_000
# An item that turns up with a date this recent is news today: journals date by issue, and list late.
STILL_NEWS = timedelta(days=60)

_NOT_A_FEED = "the reply is not an RSS or Atom feed; give the feed's address, not the journal's page"
_BOILERPLATE = re.compile(
    r"(publication date|source|authors?\(s\)|pmid|doi) ?:|(no )?(abstract|summary)$|"
    r".{0,150}(published online:|\bdoi: ?10\.|, (earlyview|ahead of print|accepted article|volume \d+, issue))",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"^(arXiv:\S+ Announce Type: \S+ )?(Abstract|ABSTRACT)[:.]? (?=[^a-z])|^arXiv:\S+ .{0,40}Abstract: "
)
_PREPRINT_SERVER = re.compile(r"rxiv|e-?print|preprint|research square|ssrn|zenodo", re.IGNORECASE)
_SHORT_NAME = re.compile(r"[^\s,][^,]{0,60}, (?:[A-Z]\.[ -]?)+")


@dataclass
class Feed:
    url: str
    http: Http
    categories: Sequence[str] = ()

    def pages(self, since: date, until: date | None, checkpoint: Checkpoint) -> Iterator[Page]:
        """A feed has no days to ask for: it gives what it holds."""
        page = replace(self.http, max_bytes=MAX_BYTES).get(self.url, {}, lambda body: parse_feed(body, self.url))
        today = datetime.now(UTC).date()
        for place, record in enumerate(page.records):
            if record.categories == (JOURNAL,):
                record = replace(record, categories=(*self.categories, JOURNAL))
            is_news = (
                checkpoint and record.listed_on and today - record.listed_on < STILL_NEWS and record.source == NAME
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


def parse_feed(body: bytes, base: str = "") -> Page:
    if re.match(rb"\W*(doctype )?html", body[:200], re.IGNORECASE):
        raise TemporaryError(_NOT_A_FEED)
    root = parse_sloppy_xml(body)
    if local_name(root) not in ("rss", "RDF", "feed"):
        raise TemporaryError(_NOT_A_FEED)
    channel = _Item(next(root.iterchildren("{*}channel"), root))
    title = line_of(channel.text("publicationname", "title"))
    items = list(root.iter("{*}item", "{*}entry"))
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
    title, is_withdrawn = split_withdrawn(marked_title := line_of(item.text("title")))
    bodies = [paragraphs_of(text) for text in item.texts("encoded", "content", "description", "summary")]
    # ScienceDirect has no elements for these.
    lines = {name.lower(): rest.strip() for body in bodies for name, _, rest in (line.partition(":") for line in body)}
    names = [*item.texts("doi", "identifier", "guid", "id"), link if is_own_link else ""]
    arxiv_ids = find_arxiv_ids(" ".join(names))
    doi = next(filter(None, map(find_doi, names)), "")
    page_key = link_key(link) if is_own_link else ""
    authors = _authors(item, lines.get("author(s)", ""))
    day = _day(item.text("publicationdate", "date", "published", "pubdate", "updated") or lines.get("publication date"))
    record = PaperRecord(
        id=next(iter(arxiv_ids), "")
        or doi
        or page_key
        or hashed_key(NAME, f"{journal} {title} {item.text('guid', 'id')}"),
        title=title,
        abstract=max((_abstract(body, title) for body in bodies), key=len, default=""),
        authors=authors,
        categories=(JOURNAL,),
        published=day,
        listed_on=day,
        source=NAME,
        only_fills_gaps=True,
        is_withdrawn=is_withdrawn or None,
    )
    if arxiv_ids:
        return _from_arxiv(record, item, doi if not doi.startswith("10.48550/") else "")
    venue = line_of(item.text("publicationname", "source") or lines.get("source", "").partition(",")[0] or journal)
    if is_preprint_doi(doi) or _PREPRINT_SERVER.search(venue):
        return replace(record, link=link, aliases=(page_key,), server=venue[:MAX_NAME])
    publication = Publication(venue[:MAX_NAME], doi, is_retracted=is_marked_retracted(marked_title))
    return replace(record, link=link, aliases=(page_key,), publication=publication)


def _from_arxiv(record: PaperRecord, item: _Item, doi: str) -> PaperRecord:
    """Its feeds also list revisions, and old papers that have gained a category."""
    day = record.published
    month = month_of(record.id)
    if item.text("announce_type").startswith("replace") or (day and day - month > timedelta(days=35)):
        day = month
    categories = tuple(category.get("term") or category.text or "" for category in item.children["category"])
    publication = publication_in(item.text("journal_reference"), doi, "")
    return replace(record, categories=categories, published=day, listed_on=day, source="arxiv", publication=publication)


def _abstract(paragraphs: list[str], title: str) -> str:
    kept = [text for text in paragraphs if text != title and not (len(text) < 500 and _BOILERPLATE.match(text))]
    return _OPENING.sub("", " ".join(text for text in kept if not text.startswith("Author(s):")))


def _authors(item: _Item, line: str) -> tuple[str, ...]:
    in_atom = [name for author in item.children["author"] if (name := author.findtext("{*}name"))]
    # RSS writes "address (Name)".
    in_rss = [re.sub(r"^\S+@\S+\s*\(?|\)$", "", text) if "@" in text else text for text in item.texts("author")]
    names = list(filter(None, map(line_of, item.texts("creator") or in_atom or in_rss or [line])))
    if len(names) == 1 and not re.fullmatch(r"[^\s,]+, [^,;]+", names[0]):
        is_short = re.fullmatch(rf"(?:{_SHORT_NAME.pattern}(?:, |$))+", names[0][:2_000]) and ";" not in names[0]
        names = _SHORT_NAME.findall(names[0]) if is_short else list(split_authors(names[0]))
    return tuple(map(given_name_first, names))


def _day(text: str | None) -> date | None:
    """As the publisher's own calendar has it. A month alone is its first day."""
    with suppress(ValueError, OverflowError):
        if text and re.search(r"\d{4}", text):
            day = parser.parse(text[:80], default=datetime(1, 1, 1, tzinfo=UTC), fuzzy=True, ignoretz=True).date()
            return day if day.year > 1_600 else None
    return None


def _resolved(base: str, link: str) -> str:
    with suppress(ValueError):
        return urljoin(base, link.strip())
    return ""


def _inner(element: Element) -> str:
    """Markup may be escaped, or stand there as elements."""
    return (element.text or "") + "".join(etree.tostring(child, encoding="unicode") for child in element)
