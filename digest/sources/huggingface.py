"""Hugging Face Daily Papers: a short list a day, with upvotes that keep growing."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from digest.sources.http import Http, RefusedError, TemporaryError
from digest.sources.identifiers import require_arxiv_id, web_link
from digest.sources.records import MAX_NAME, Attention, Checkpoint, Page, PaperRecord, SourceError, read_each

PAGE_SIZE = 100
MAX_PAGES_A_DAY = 20
# Votes take up to two weeks to settle.
REFETCHED = timedelta(days=14)
# One failed day may be that day's fault; two in a row are an outage.
FAILED_DAYS_IN_A_ROW = 2
MAX_COUNT = 2**31 - 1


@dataclass
class HuggingFace:
    url: str
    http: Http

    def pages(self, since: date, until: date | None, checkpoint: Checkpoint) -> Iterator[Page]:
        first = date.fromisoformat(checkpoint["since"]) if checkpoint else since
        last = until or datetime.now(UTC).date()
        yield Page(checkpoint={"since": first.isoformat()})
        failure = None
        failed_in_a_row = 0
        for age in range((last - first).days + 1):
            day = last - timedelta(days=age)
            try:
                yield from self._pages_of(day)
                failed_in_a_row = 0
            except SourceError as error:
                failure = SourceError(f"{day}: {error}", error.retry_after)
                failed_in_a_row += 1
                if error.retry_after or failed_in_a_row == FAILED_DAYS_IN_A_ROW:
                    break
        if failure:
            raise failure
        yield Page(checkpoint={"since": max(first, last - REFETCHED).isoformat()})

    def look_up(self, key: str) -> Page:
        """Fetch one paper's link to its code, which may come long after it has left the lists that are refetched."""
        try:
            return self.http.get(f"{self.url.rstrip('/')}/api/papers/{key}", {}, _parse_paper)
        except RefusedError:
            return Page()

    def _pages_of(self, day: date) -> Iterator[Page]:
        for number in range(MAX_PAGES_A_DAY):
            params: dict[str, str | int] = {"date": day.isoformat(), "limit": PAGE_SIZE, "p": number}
            try:
                page = self.http.get(f"{self.url.rstrip('/')}/api/daily_papers", params, parse_daily_papers)
            except RefusedError as refusal:
                if "must be less than or equal to" in refusal.body:  # The day has not opened yet.
                    return
                raise
            yield page
            if len(page.records) + len(page.problems) < PAGE_SIZE:
                return
        raise SourceError(f"the list goes on past {MAX_PAGES_A_DAY * PAGE_SIZE:,} papers")


def parse_daily_papers(body: bytes) -> Page:
    try:
        items = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise TemporaryError("the reply is not JSON") from error
    if not isinstance(items, list):
        raise TemporaryError(f"the reply is not a list of papers: {str(items)[:200]}")
    return read_each(((f"item {number}", item) for number, item in enumerate(items, 1)), _read_item)


def _parse_paper(body: bytes) -> Page:
    def read(body: bytes) -> PaperRecord:
        paper = json.loads(body)
        key = require_arxiv_id(paper["id"])[0]
        code_url = web_link(paper.get("githubRepo"))
        return PaperRecord(key, paper["title"], code_url=code_url, only_fills_gaps=True)

    return read_each([("the paper", body)], read)


def _read_item(item: dict[str, Any]) -> PaperRecord:
    paper = item["paper"]
    published = date.fromisoformat(paper["publishedAt"][:10])
    # The top-level publishedAt was the featured day in replies of early 2025; today it means nothing.
    featured_on = date.fromisoformat((paper.get("submittedOnDailyAt") or item["publishedAt"])[:10])
    organisation = item.get("organization") or paper.get("organization") or {}
    return PaperRecord(
        id=require_arxiv_id(paper["id"])[0],
        title=paper["title"],
        abstract=paper.get("summary") or "",
        authors=tuple(author["name"] for author in paper.get("authors") or () if author.get("name")),
        published=published,
        listed_on=featured_on,
        attention=Attention(
            featured_on=featured_on,
            upvotes=_count(paper.get("upvotes")),
            comments=_count(item.get("numComments")),
            stars=_count(paper.get("githubStars")),
            code_url=web_link(paper.get("githubRepo")),
            project_url=web_link(paper.get("projectPage")),
            organisation=str(organisation.get("fullname") or organisation.get("name") or "")[:MAX_NAME],
        ),
    )


def _count(value: Any) -> int:
    return min(max(int(value or 0), 0), MAX_COUNT)
