"""Fill in what an entry lacks, from the catalogue or by its id. Nothing is written to the catalogue."""

from collections.abc import Sequence
from datetime import timedelta

from digest.feedback.models import Vote
from digest.library.models import Item, Upload
from digest.papers import word_index
from digest.papers.configured_sources import all_sources
from digest.papers.identity import MOST_FOUND, papers_by_key, papers_titled
from digest.papers.looking_up import can_be_looked_up, fetch_records, is_unknown, why_not_fetched
from digest.papers.models import Paper
from digest.papers.record_merging import title_of, unsaved_paper
from digest.papers.text import clean_text
from digest.plumbing.quotas import Quota, is_used_up, may_use
from digest.ranking.documents import title_hash
from digest.references import pasted_list
from digest.references.entries import Reference, first_authors
from digest.sources.arxiv_api import MAX_IDS
from digest.sources.identifiers import parse_arxiv_id, spelled
from digest.sources.records import PaperRecord
from digest.text.names import name_key
from digest.text.words import words_of

# Of an upload's entries that have a title and a DOI, only the first so many get an abstract. The ranker learns from
# fewer, and those come first.
MOST_COMPLETED = 1_000
# Of up to a hundred entries each: room for the largest upload, and half as much again.
BATCHES_A_DAY = Quota("library-look-ups", 150, timedelta(days=1))


def unsaved_likes(upload: Upload, items: Sequence[Item]) -> list[Vote]:
    """An unsaved like for each item, without a title where nothing is known of it. The items are completed too."""
    for item in items:
        _clean(item)
    by_key = papers_by_key([item.key.lower() for item in items], Paper.objects.all())
    titled = papers_titled([item.title for item in items if item.title], Paper.objects.all())
    papers = [
        _citing_in_title(item)
        or by_key.get(item.key.lower())
        or paper_by_title(item.key, item.authors, titled.get(item.title, []))
        for item in items
    ]
    wanted = _keys_to_fetch(upload, [item for item, paper in zip(items, papers, strict=True) if not paper])
    records = fetch_records(wanted) if wanted and may_use(BATCHES_A_DAY, str(upload.subscriber_id)) else {}
    # A PubMed id may prove to be that of a paper that is stored under its DOI.
    by_key = papers_by_key([record.id for record in records.values()], Paper.objects.all())
    likes = []
    for item, paper in zip(items, papers, strict=True):
        if not paper and (record := records.get(item.key)) and _is_of(record, item):
            likes.append(_like_for(upload, item, by_key.get(record.id), record))
        else:
            likes.append(_like_for(upload, item, paper, None))
    return likes


def why_unknown(upload: Upload, item: Item) -> str:
    if item.title and not item.key:
        return f"no stored paper is called “{item.title[:40]}”; give its whole title"
    if not can_be_looked_up(item.key):
        return "it has no title, and no id that can be looked up; give the title"
    if is_used_up(BATCHES_A_DAY, str(upload.subscriber_id)) and not is_unknown(item.key):
        return f"{spelled(item.key)} was not looked up, since you have reached the day's limit; try again tomorrow"
    return why_not_fetched(item.key)


def _keys_to_fetch(upload: Upload, items: Sequence[Item]) -> list[str]:
    bare = [item for item in items if not item.abstract and can_be_looked_up(item.key)]
    # A site without sources may be meant to call nobody, so only an entry that is nothing but an id is asked for.
    if not all_sources():
        return [item.key for item in bare if not item.title]
    # Each week's export lists the same papers again.
    held = Item.objects.filter(label__subscriber=upload.subscriber_id, title_hash__in=[one.title_hash for one in bare])
    liked = set(held.values_list("title_hash", flat=True))
    # The last batch counts too, since each day's additions in Zotero are the end of one upload.
    has_room = upload.handled < MOST_COMPLETED or upload.total - upload.handled <= MAX_IDS
    return [
        item.key
        for item in bare
        if not item.title or (item.title_hash not in liked and (has_room or parse_arxiv_id(item.key)))
    ]


def _is_of(record: PaperRecord, item: Item) -> bool:
    """Whether the record is the entry's own. A chapter's entry may have the DOI of its whole book."""
    if not _is_cited_in_full(item):
        return True
    ours, theirs = set(words_of(item.title)), set(words_of(title_of(record)))
    return 2 * len(ours & theirs) > len(ours)


def _is_cited_in_full(item: Item) -> bool:
    """Whether the entry's title is surer than its id. The words beside a pasted id may be anything."""
    return bool(item.title and item.authors) and not parse_arxiv_id(item.key)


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


def paper_by_title(key: str, authors: Sequence[str], papers: Sequence[Paper]) -> Paper | None:
    """Different papers share titles, so an author must agree where both name some."""
    if parse_arxiv_id(key):
        return None
    own = _family_names(authors)
    agreeing = [paper for paper in papers if not own or not paper.authors or own & _family_names(paper.authors)]
    return agreeing[0] if len(agreeing) == 1 else None


def _family_names(authors: Sequence[str]) -> set[str]:
    return {name_key(author).rpartition(" ")[2] for author in authors}


def _is_only_a_label(item: Item) -> bool:
    """One word such as "BERT" or "asdf" may name a stored paper, but is no title to learn from."""
    is_one_word = item.title.isascii() and " " not in item.title and (item.title.islower() or item.title.isupper())
    return is_one_word and not (item.key or item.abstract or item.authors)


def _like_for(upload: Upload, item: Item, paper: Paper | None, record: PaperRecord | None) -> Vote:
    like = Vote(subscriber_id=upload.subscriber_id, paper=paper, liked=True, is_imported=True)
    if paper:
        like.copy_from(paper)
    elif record:
        found = unsaved_paper(record)
        like.copy_from(found)
        like.title = item.title if _is_cited_in_full(item) else found.title
        item.authors = item.authors or list(first_authors(found.authors))
        item.year = item.year or (record.published.year if record.published else None)
        if not parse_arxiv_id(item.key):
            item.key = record.id
            item.venue = item.venue or found.venue
    elif not _is_only_a_label(item):
        like.title = item.title
        like.abstract = item.abstract
    if not like.title:
        return like
    item.title = like.title
    item.title_hash = title_hash(like.title)
    item.abstract = ""
    return like
