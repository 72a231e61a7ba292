"""Keep a paper from being on a list twice: once as it was imported, and once as the catalogue or a new like has it."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from digest.feedback.models import Vote
from digest.library.entry_lookup import paper_by_title
from digest.library.models import Item
from digest.papers.identity import papers_by_key, papers_titled
from digest.papers.models import LISTED, Paper
from digest.ranking.documents import title_hash
from digest.reading_list.models import Copy, Saved, SavedWords, VoteWords
from digest.sources.identifiers import parse_arxiv_id


def copy_like(saved: Saved, vote: Vote) -> None:
    """Give the saved row its own copy of the like's text and vector, or renew the one that it has."""
    copy = Copy.objects.filter(saved=saved).first() or Copy(saved=saved)
    copy.copy_from(vote)
    copy.vote = vote
    copy.title_hash = title_hash(vote.title)
    if item := vote.item:
        copy.authors, copy.year, copy.venue, copy.key = item.authors, item.year, item.venue, item.key
        copy.zotero_key = _zotero_key(item)
    copy.save()
    SavedWords.objects.filter(saved=saved).delete()


@transaction.atomic
def take_over(reader_id: int, paper: Paper) -> None:
    """Hand to the catalogue's paper what the reader has of it from before the catalogue had it."""
    titles = {paper.title_hash, paper.published_title_hash or paper.title_hash}
    # Not a DOI, which all the chapters of a book may share.
    is_same = Q(title_hash__in=titles) | (Q(key=paper.key) if parse_arxiv_id(paper.key) else Q())
    items = Item.objects.filter(is_same, label__subscriber=reader_id, label__paper=None)
    for vote_id in dict.fromkeys(items.values_list("label", flat=True)):
        _link_vote(reader_id, vote_id, paper)
    for copy in Copy.objects.filter(is_same | Q(vote__paper=paper), saved__subscriber=reader_id).defer("vector"):
        _link_copy(copy, paper)


@transaction.atomic
def follow_new_likes(reader_id: int, items: Sequence[Item]) -> None:
    """Tie the likes of an upload's new items to what the reader has saved, as when Zotero's edit replaces a like."""
    titles = {item.title_hash: item for item in items}
    ids = {item.key: item for item in items if parse_arxiv_id(item.key)}
    in_zotero = {key: item for item in items if (key := _zotero_key(item))}
    is_same = Q(title_hash__in=titles) | Q(key__in=ids) | Q(zotero_key__in=in_zotero)
    for copy in Copy.objects.filter(is_same, saved__subscriber=reader_id, vote=None).defer("vector"):
        item = in_zotero.get(copy.zotero_key) or ids.get(copy.key) or titles[copy.title_hash]
        vote = Vote.objects.get(pk=item.label_id or 0)
        if vote.paper:
            _link_copy(copy, vote.paper)
        elif other := Saved.objects.filter(copy__vote=vote).first():
            other.absorb(copy.saved)
        else:
            copy_like(copy.saved, vote)
    for saved in Saved.objects.filter(subscriber_id=reader_id, paper__title_hash__in=titles).select_related("paper"):
        assert saved.paper
        take_over(reader_id, saved.paper)


def find_arrivals() -> None:
    """Give each copy its paper once the catalogue has that, and each saved paper its like from before."""
    listed = Paper.objects.filter(LISTED)
    has_arrived = Exists(listed.filter(title_hash=OuterRef("title_hash"))) | Exists(listed.filter(key=OuterRef("key")))
    for copy in Copy.objects.filter(has_arrived).select_related("saved").defer("vector"):
        titled = papers_titled([copy.title], listed)[copy.title]
        by_key = papers_by_key([copy.key], listed).get(copy.key)
        is_sure = by_key and (parse_arxiv_id(copy.key) or by_key in titled)
        if paper := by_key if is_sure else paper_by_title(copy.key, copy.authors, titled):
            take_over(copy.saved.subscriber_id, paper)
    imported = Item.objects.filter(
        title_hash=OuterRef("paper__title_hash"), label__subscriber=OuterRef("subscriber"), label__paper=None
    )
    for saved in Saved.objects.filter(Exists(imported)).select_related("paper"):
        assert saved.paper
        take_over(saved.subscriber_id, saved.paper)


def _link_vote(reader_id: int, vote_id: int | None, paper: Paper) -> None:
    vote = Vote.objects.filter(pk=vote_id or 0)
    VoteWords.objects.filter(vote__in=vote).delete()
    copies = list(Copy.objects.filter(vote__in=vote).defer("vector"))
    if standing := Vote.objects.filter(subscriber_id=reader_id, paper=paper).only("pk").first():
        Item.objects.filter(label__in=vote).update(label=standing)
        vote.delete()
    else:
        vote.update(paper=paper)
    for copy in copies:
        _link_copy(copy, paper)


def _link_copy(copy: Copy, paper: Paper) -> None:
    saved = copy.saved
    if standing := Saved.objects.filter(subscriber_id=saved.subscriber_id, paper=paper).first():
        standing.absorb(saved)
        return
    Saved.objects.filter(pk=saved.pk).update(paper=paper)
    SavedWords.objects.filter(saved=saved).delete()
    copy.delete()


def _zotero_key(item: Item) -> str:
    # Only Zotero's items have a fingerprint.
    return item.place if item.fingerprint else ""
