"""bioRxiv and medRxiv, which share one API. It gives a row for each version of a preprint."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from digest.sources.authors import family_names_in, given_name_first
from digest.sources.biorxiv_text import plain_abstract, plain_title
from digest.sources.http import Http, TemporaryError
from digest.sources.identifiers import find_doi, is_preprint_doi
from digest.sources.records import Checkpoint, Page, PaperRecord, Publication, SourceError, read_each
from digest.sources.remarks import split_withdrawn

SERVERS = {"biorxiv": "bioRxiv", "medrxiv": "medRxiv"}
SECONDS_BETWEEN_REQUESTS = 1
# Rows can turn up a day or two after their date.
OVERLAP = timedelta(days=2)
MAX_PAGES = 5_000
# DOIs have held the day of submission since then.
LAST_UNDATED_DOI = date(2019, 12, 10)


@dataclass
class Biorxiv:
    url: str
    http: Http
    server: str

    def pages(self, since: date, until: date | None, checkpoint: Checkpoint) -> Iterator[Page]:
        first = checkpoint.get("since", since.isoformat())
        cursor = checkpoint.get("cursor", 0)
        last = checkpoint.get("until")
        today = datetime.now(UTC).date()
        yield Page(checkpoint=checkpoint or {"since": first})
        # A cursor holds only within its own days, so those are finished before the days since.
        for end in dict.fromkeys(filter(None, [last, (until or today).isoformat()])):
            yield from self._pages_between(first, end, cursor)
            first = max(first, str(date.fromisoformat(end) - OVERLAP))
            cursor = 0
            yield Page(checkpoint={"since": first})

    def look_up(self, key: str) -> Page:
        """Fetch one preprint by its DOI. Being published in a journal adds no version, so only this tells of it."""
        return self._get(f"{key}/na")[0] if is_preprint_doi(key) else Page()

    def _pages_between(self, first: str, last: str, cursor: int) -> Iterator[Page]:
        before = None
        for _ in range(MAX_PAGES):
            page, total = self._get(f"{first}/{last}/{cursor}")
            # A page's size is not what the documentation says, and the total can overstate.
            if not (count := len(page.records) + len(page.problems)):
                return
            if page.records and page.records == before:
                raise SourceError("the server keeps sending the same page")
            cursor = cursor + count
            before = page.records
            page.checkpoint = {"since": first, "until": last, "cursor": cursor}
            yield page
            if 0 < total <= cursor:
                return
        raise SourceError(f"the list goes on past {MAX_PAGES:,} pages")

    def _get(self, path: str) -> tuple[Page, int]:
        url = f"{self.url.rstrip('/')}/details/{self.server}/{path}/json"
        return self.http.get(url, {}, lambda body: parse_details(body, self.server))


def parse_details(body: bytes, server: str = "biorxiv") -> tuple[Page, int]:
    """The page, and how many rows the server says there are in all."""
    try:
        reply = json.loads(body)
        message = reply["messages"][0]
        rows = list(reply.get("collection") or ())
        status = str(message["status"])
        total = str(message.get("total", ""))
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise TemporaryError("the reply is not a list of preprints") from error
    if status != "ok" and not status.startswith("no posts"):
        raise TemporaryError(f"the server answered: {status[:200]}")
    named = ((f"item {number}", row) for number, row in enumerate(rows, 1))
    return read_each(named, lambda row: _read_row(row, server)), int(total[:9]) if total.isdecimal() else 0


def _read_row(row: dict[str, Any], server: str) -> PaperRecord:
    row = {name: "" if value in ("NA", None) else value for name, value in row.items()}
    if not (doi := find_doi(row["doi"])):
        raise ValueError("it has no DOI")
    server = named if (named := row.get("server", "").lower()) in SERVERS else server
    title, is_marked = split_withdrawn(plain_title(row["title"]))
    version = min(max(int(row.get("version") or 1), 1), 999)
    posted = date.fromisoformat(row["date"])
    published_as = find_doi(row.get("published", ""))
    subject = re.sub(r"\W+", "_", row.get("category", "").strip())
    first_posted = posted if version == 1 else _submitted_on(doi, posted)
    names = [name for name in row.get("authors", "").split(";") if name.strip()]
    return PaperRecord(
        id=doi,
        title=title,
        abstract=plain_abstract(row.get("abstract", "")),
        authors=tuple(map(given_name_first, names)),
        family_names=family_names_in(names),
        categories=(f"{server}.{subject.lower()}" if subject else server,),
        published=first_posted,
        listed_on=first_posted,
        version=version,
        source=server,
        server=SERVERS[server],
        publication=Publication("", published_as) if published_as else None,
        is_withdrawn=is_marked or row.get("type", "").lower() == "withdrawn",
    )


def _submitted_on(doi: str, posted: date) -> date:
    """The day of submission, going by the DOI. A later version is not news, and the first one's date is not given."""
    dated = re.search(r"/(\d{4})\.(\d\d)\.(\d\d)\.", doi)
    return min(date(*map(int, dated.groups())) if dated else LAST_UNDATED_DOI, posted)
