"""Citations, from OpenAlex: how many each paper has, and which papers cite one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from digest.sources.html_to_text import line_of
from digest.sources.http import Http, RefusedError, TemporaryError, read_json
from digest.sources.identifiers import find_arxiv_ids, find_doi, is_doi, parse_arxiv_id
from digest.sources.records import JOURNAL, MAX_NAME, Page, PaperRecord, Publication, SourceError, read_each

NAME = "openalex"
KEYS_A_CALL = 50
CITERS_A_PAGE = 100
MAX_PAGES = 5
SECONDS_AFTER_SPENDING = 6 * 3_600
MAX_WORDS = 5_000
_FIELDS = "doi,title,publication_date,authorships,abstract_inverted_index,primary_location"


def doi_of(key: str) -> str:
    """Empty for a paper that OpenAlex cannot be asked for. A comma or a bar would end the filter."""
    doi = f"10.48550/arxiv.{key}" if parse_arxiv_id(key) else key if is_doi(key) else ""
    return "" if "," in doi or "|" in doi else doi


@dataclass
class OpenAlex:
    url: str
    http: Http
    key: str = field(repr=False)
    # Called before each request; it raises SourceError to refuse one.
    spend: Callable[[], None] = lambda: None

    def citation_counts(self, dois: Sequence[str]) -> dict[str, int]:
        """Of those that it knows."""
        counts: dict[str, int] = {}
        for work in self._works({"filter": f"doi:{'|'.join(dois)}", "select": "doi,cited_by_count"})[0]:
            count = work.get("cited_by_count")
            if isinstance(count, int) and 0 <= count < 10**9:
                doi = find_doi(str(work.get("doi")))
                counts[doi] = max(count, counts.get(doi, 0))
        return counts

    def citers_of(self, dois: Sequence[str], since: date) -> Page:
        """`dois` are those of one paper: its preprint's and its journal's."""
        known = self._works({"filter": f"doi:{'|'.join(dois)}", "select": "id"})[0]
        ids = [str(work.get("id")).rpartition("/")[2] for work in known]
        works: list[dict[str, Any]] = []
        query = {"filter": f"cites:{'|'.join(ids)},from_publication_date:{since}", "select": _FIELDS, "cursor": "*"}
        for _ in range(MAX_PAGES if ids else 0):
            more, query["cursor"] = self._works(query | {"sort": "publication_date:desc"})
            works += more
            if len(more) < CITERS_A_PAGE or not query["cursor"]:
                break
        return read_each(((f"item {number}", work) for number, work in enumerate(works, 1)), _read_work)

    def _works(self, query: dict[str, str]) -> tuple[list[dict[str, Any]], str]:
        self.spend()
        # Here 403 means "slow down", and 429 that the day's budget is spent.
        http = replace(self.http, busy_statuses=(403, 408))
        whole: dict[str, str | int] = {**query, "per_page": CITERS_A_PAGE, "api_key": self.key}
        try:
            return http.get(f"{self.url.rstrip('/')}/works", whole, _parse_works)
        except SourceError as error:
            if isinstance(error, RefusedError) and error.status == 429:
                raise SourceError("the day's budget is spent", SECONDS_AFTER_SPENDING) from None
            raise SourceError(str(error).replace(self.key, "[key]"), error.retry_after) from None


def _parse_works(body: bytes) -> tuple[list[dict[str, Any]], str]:
    reply = read_json(body, dict)
    if not isinstance(reply.get("results"), list) or not isinstance(reply.get("meta"), dict):
        raise TemporaryError("the reply is not a list of works")
    return [work for work in reply["results"] if isinstance(work, dict)], str(reply["meta"].get("next_cursor") or "")


def _read_work(work: dict[str, Any]) -> PaperRecord:
    if not (doi := find_doi(work.get("doi") or "")):
        raise ValueError("it has no DOI")
    on_arxiv = find_arxiv_ids(doi)
    published = date.fromisoformat(work["publication_date"])
    place = (work.get("primary_location") or {}).get("source") or {}
    venue = "" if on_arxiv else line_of(place.get("display_name") or "")[:MAX_NAME]
    is_published = bool(venue) and place.get("type") != "repository"
    words = {spot: word for word, spots in (work.get("abstract_inverted_index") or {}).items() for spot in spots}
    return PaperRecord(
        id=on_arxiv[0] if on_arxiv else doi,
        title=line_of(work.get("title") or ""),
        abstract=" ".join(words[spot] for spot in sorted(words)[:MAX_WORDS]),
        authors=tuple(filter(None, ((one.get("author") or {}).get("display_name") for one in work["authorships"]))),
        categories=(JOURNAL,),
        published=published,
        listed_on=published,
        source=NAME,
        only_fills_gaps=True,
        server="" if is_published else venue,
        publication=Publication(venue, doi) if is_published else None,
    )
