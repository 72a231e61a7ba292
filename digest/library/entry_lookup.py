"""Fill in what an entry lacks, from the catalogue or from arXiv. Nothing is written to the catalogue."""

from collections.abc import Sequence
from dataclasses import replace

from django.conf import settings

from digest.feedback.models import Vote
from digest.library.models import Item, Upload
from digest.papers import word_index
from digest.papers.configured_sources import arxiv_http, enabled_sources
from digest.papers.identity import MOST_FOUND, papers_by_key, papers_titled
from digest.papers.models import Paper
from digest.papers.text import clean_text, plain_line
from digest.ranking.documents import title_hash
from digest.references import pasted_list
from digest.references.entries import Reference
from digest.sources.arxiv_api import look_up
from digest.sources.identifiers import parse_arxiv_id
from digest.sources.records import PaperRecord, SourceError
from digest.text.names import name_key

# A reader is watching, and a title alone will do.
LOOK_UP_ATTEMPTS = 3
LOOK_UP_SECONDS = 20


def unsaved_likes(upload: Upload, items: Sequence[Item]) -> list[Vote]:
    """An unsaved like for each item, without a title where nothing is known of it. The items are completed too."""
    for item in items:
        _clean(item)
    by_key = papers_by_key([item.key.lower() for item in items], Paper.objects.all())
    titled = papers_titled([item.title for item in items if item.title], Paper.objects.all())
    papers = [
        _citing_in_title(item) or by_key.get(item.key.lower()) or _by_title(item, titled.get(item.title, []))
        for item in items
    ]
    bare = [item.key for item, paper in zip(items, papers, strict=True) if not paper and not item.abstract]
    records = _ask_arxiv(upload, [key for key in bare if parse_arxiv_id(key)])
    return [_like_for(upload, item, paper, records.get(item.key)) for item, paper in zip(items, papers, strict=True)]


def why_unknown(upload: Upload, item: Item) -> str:
    if item.title and not item.key:
        return f"no stored paper is called “{item.title[:40]}”; give its whole title"
    if not parse_arxiv_id(item.key):
        return f"{item.key or 'it'} has no title, and only arXiv ids can be looked up; give the title"
    if upload.arxiv_is_down:
        return f"arXiv could not be asked for {item.key}; try again later, or give the title"
    return f"arXiv has no paper {item.key}"


def _clean(item: Item) -> None:
    # Twice, since DBLP escapes the TeX in some titles.
    item.title = clean_text(clean_text(item.title))
    item.title_hash = title_hash(item.title)
    item.abstract = clean_text(item.abstract)
    item.venue = clean_text(item.venue)[: len(item.venue)]
    item.authors = list(filter(None, map(clean_text, item.authors)))


def _citing_in_title(item: Item) -> Paper | None:
    """A pasted title such as “Comment on arXiv:2603.15031” was read as the id of the paper that it comments on."""
    if item.authors or not item.title or not parse_arxiv_id(item.key):
        return None
    for paper in Paper.objects.filter(pk__in=word_index.with_all([item.key], MOST_FOUND, in_heading=True)):
        titles = [entry.title for entry in pasted_list.read(paper.title) if isinstance(entry, Reference)]
        if item.title_hash in map(title_hash, titles):
            item.key = paper.key
            return paper
    return None


def _by_title(item: Item, papers: Sequence[Paper]) -> Paper | None:
    """Different papers share titles, so an author must agree where both name some."""
    if parse_arxiv_id(item.key):
        return None
    own = _family_names(item.authors)
    agreeing = [paper for paper in papers if not own or not paper.authors or own & _family_names(paper.authors)]
    return agreeing[0] if len(agreeing) == 1 else None


def _family_names(authors: Sequence[str]) -> set[str]:
    return {name_key(author).rpartition(" ")[2] for author in authors}


def _ask_arxiv(upload: Upload, ids: list[str]) -> dict[str, PaperRecord]:
    if not ids or upload.arxiv_is_down:
        return {}
    http = replace(arxiv_http(), attempts=LOOK_UP_ATTEMPTS, timeout=LOOK_UP_SECONDS, longest_wait=LOOK_UP_SECONDS)
    try:
        if enabled_sources():
            return {record.id: record for record in look_up(settings.ARXIV_API_URL, http, sorted(set(ids))).records}
    except SourceError:
        pass
    upload.arxiv_is_down = True
    return {}


def _is_only_a_label(item: Item) -> bool:
    """One word such as "BERT" or "asdf" may name a stored paper, but is no title to learn from."""
    is_one_word = item.title.isascii() and " " not in item.title and (item.title.islower() or item.title.isupper())
    return is_one_word and not (item.key or item.abstract or item.authors)


def _like_for(upload: Upload, item: Item, paper: Paper | None, record: PaperRecord | None) -> Vote:
    like = Vote(subscriber_id=upload.subscriber_id, paper=paper, liked=True, is_imported=True)
    if paper:
        like.copy_from(paper)
    elif record:
        like.title = clean_text(record.title)
        like.abstract = clean_text(record.abstract)
        like.categories = list(map(plain_line, record.categories))
        item.authors = item.authors or list(map(clean_text, record.authors))
        item.year = item.year or (record.published.year if record.published else None)
    elif not _is_only_a_label(item):
        like.title = item.title
        like.abstract = item.abstract
    if not like.title:
        return like
    item.title = like.title
    item.title_hash = title_hash(like.title)
    item.abstract = ""
    return like
