"""Merge records into the catalogue: one row a paper, across sources and versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db import transaction
from django.utils import timezone

from digest.locks import lock
from digest.papers.filing import file_papers
from digest.papers.models import Paper, Popularity
from digest.papers.text import clean_text, plain_line
from digest.ranking.documents import title_hash
from digest.sources.records import Attention, PaperRecord

BATCH = 500
_MERGED_FIELDS = (
    *("title", "title_hash", "abstract", "authors", "categories", "version", "published", "listed_on"),
    *("featured_on", "upvotes", "comments", "stars", "code_url", "project_url", "organisation"),
)


@dataclass
class Stored:
    new: int = 0
    updated: int = 0


def store_records(records: Sequence[PaperRecord], tally: Stored, news_since: date = date.min) -> None:
    """A paper that was news before `news_since` only updates a row we have; it adds none."""
    for start in range(0, len(records), BATCH):
        with lock("catalogue"):
            _store_batch(records[start : start + BATCH], tally, news_since)


def _store_batch(records: Sequence[PaperRecord], tally: Stored, news_since: date) -> None:
    today = timezone.now().date()
    papers = Paper.objects.defer("vector").in_bulk([record.id for record in records], field_name="key")
    before = {key: _values(paper) for key, paper in papers.items()}
    for record in records:
        if record.id not in papers:
            listed_on = min(record.listed_on or today, today)
            if listed_on < news_since:
                continue
            papers[record.id] = Paper(key=record.id, published=record.published or today, listed_on=listed_on)
        _merge(papers[record.id], record)
    new = [paper for key, paper in papers.items() if key not in before]
    reworded = [papers[key] for key, old in before.items() if _is_reworded(papers[key], old)]
    with transaction.atomic():
        Paper.objects.bulk_create(new)
        for key, old in before.items():
            if changes := {name: value for name, value in _values(papers[key]).items() if value != old[name]}:
                if "abstract" in changes and not old["abstract"]:  # Its vector was made from the title alone.
                    changes["vector_model"] = ""
                if changes.keys() - {"upvotes", "comments", "stars"}:
                    changes["revised_at"] = timezone.now()
                tally.updated += Paper.objects.filter(key=key).update(**changes)
        file_papers([*new, *reworded])
        _record_popularity([papers[key] for key in {r.id for r in records if r.attention} & papers.keys()], today)
    tally.new += len(new)


def _values(paper: Paper) -> dict[str, object]:
    return {name: getattr(paper, name) for name in _MERGED_FIELDS}


def _is_reworded(paper: Paper, old: dict[str, object]) -> bool:
    return any(getattr(paper, name) != old[name] for name in ("title", "abstract", "categories"))


def _merge(paper: Paper, record: PaperRecord) -> None:
    is_newest = record.version >= paper.version
    if is_newest:
        paper.title = clean_text(record.title) or plain_line(record.title)
        paper.title_hash = title_hash(paper.title)
        paper.version = record.version
        paper.published = record.published or paper.published
    if record.abstract and (is_newest or not paper.abstract):
        paper.abstract = clean_text(record.abstract)
    if record.authors and (is_newest or not paper.authors):
        # arXiv lists the colon in "A Team: Ada, Wei" as an author.
        paper.authors = [name for name in map(clean_text, record.authors) if any(map(str.isalnum, name))]
    if record.categories and (is_newest or not paper.categories):
        paper.categories = list(filter(None, map(plain_line, record.categories)))
    if record.attention:
        _merge_attention(paper, record.attention)


def _merge_attention(paper: Paper, attention: Attention) -> None:
    if paper.featured_on is None:
        paper.featured_on = attention.featured_on
        paper.listed_on = max(paper.listed_on, min(attention.featured_on, timezone.now().date()))
    paper.upvotes, paper.comments = attention.upvotes, attention.comments
    paper.stars = attention.stars or paper.stars
    paper.code_url = attention.code_url or paper.code_url
    paper.project_url = attention.project_url or paper.project_url
    paper.organisation = plain_line(attention.organisation) or paper.organisation


def _record_popularity(papers: list[Paper], day: date) -> None:
    Popularity.objects.bulk_create(
        [Popularity(paper=p, day=day, upvotes=p.upvotes, comments=p.comments, stars=p.stars) for p in papers],
        update_conflicts=True,
        unique_fields=["paper", "day"],
        update_fields=["upvotes", "comments", "stars"],
    )
