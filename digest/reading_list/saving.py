"""Saving, marking and noting."""

from collections.abc import Collection as Some
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from accounts.models import Subscriber
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.text import plain_lines
from digest.plumbing.merging import merged
from digest.reading_list.copies import copy_like, take_over
from digest.reading_list.entries import AnyPaper, OutsidePaper, saved_rows, votes_of_paper
from digest.reading_list.models import Saved

MAX_SAVED = 5_000
MAX_NOTE = 2_000
GONE = "That paper is no longer on your list."


@dataclass
class Kept:
    """What a card shows of a saved paper."""

    note: str
    # Their names, by their ids.
    collections: dict[int, str] = field(default_factory=dict)


def lock_list(reader_id: int) -> None:
    """Make the reader's other changes to their list wait for this transaction."""
    list(Subscriber.objects.filter(pk=reader_id).select_for_update(no_key=True).values_list("pk"))


def save_paper(reader_id: int, paper: AnyPaper) -> Saved:
    """Put the paper on the reader's reading list. Saving it again changes nothing. Raises ValidationError."""
    return _save(reader_id, paper, is_to_read=True)


def file_paper(reader_id: int, paper: AnyPaper) -> Saved:
    """Save the paper to hold a note or a collection. An imported one is not marked as to read by that."""
    return _save(reader_id, paper, is_to_read=False)


@transaction.atomic
def _save(reader_id: int, paper: AnyPaper, is_to_read: bool) -> Saved:
    lock_list(reader_id)
    if saved := saved_rows(reader_id, paper).first():
        return saved
    if isinstance(paper, Paper):
        take_over(reader_id, paper)
        if saved := saved_rows(reader_id, paper).first():
            return saved
    vote = votes_of_paper(reader_id, paper).first()
    if vote is None and isinstance(paper, OutsidePaper):
        raise ValidationError(GONE)
    if Saved.objects.filter(subscriber_id=reader_id).count() >= MAX_SAVED:
        raise ValidationError(f"A reading list may hold {MAX_SAVED:,} papers. Remove some first.")
    is_unmarked = not is_to_read and vote is not None and (vote.is_imported or vote.items.exists())
    saved = Saved.objects.create(
        subscriber_id=reader_id, paper=paper if isinstance(paper, Paper) else None, is_unmarked=is_unmarked
    )
    if vote and not saved.paper:
        copy_like(saved, vote)
    return saved


@transaction.atomic
def unsave_paper(
    reader_id: int, paper: AnyPaper, shown_note: str | None = None, shown_collections: Some[int] | None = ()
) -> None:
    """Take the paper off the list.

    Raises ValidationError if it has a note or is in a collection that the page did not show. None allows any.
    """
    lock_list(reader_id)
    for saved in saved_rows(reader_id, paper):
        if shown_note is not None and saved.note not in ("", plain_lines(shown_note)):
            raise ValidationError("That paper stays saved, since it has a note that this page did not show.")
        if shown_collections is not None and saved.collected.exclude(collection__in=shown_collections).exists():
            raise ValidationError("That paper stays saved, since it is in a collection. Take it out of that first.")
        saved.delete()


@transaction.atomic
def annotate(
    reader_id: int, paper: AnyPaper, is_read: bool | None = None, note: str | None = None, since: str | None = None
) -> Saved:
    """Set whether the paper is read, and its note, saving it if need be. Raises ValidationError.

    None leaves a part as it is. `since` is the note that a form began with: lines written elsewhere meanwhile stay.
    """
    saved = save_paper(reader_id, paper) if note is None else file_paper(reader_id, paper)
    held = saved.note
    if is_read is not None:
        saved.is_read = is_read
        saved.is_unmarked = False
    if note is not None:
        versions = held, held if since is None else since, note
        saved.note = "\n".join(merged(*(plain_lines(text).splitlines() for text in versions))).strip()
    # A note that two records of one paper have made too long may stay as it is.
    if len(saved.note) > MAX_NOTE and saved.note != held:
        which = "that one" if saved.note == plain_lines(note or "") else "with what you wrote elsewhere, that one"
        raise ValidationError(f"A note may have {MAX_NOTE:,} characters, and {which} has {len(saved.note):,}.")
    saved.save(update_fields=["is_read", "is_unmarked", "note"])
    return saved


def reading_list(reader_id: int) -> QuerySet[Saved]:
    """The reader's saved papers that the catalogue has, newest first."""
    own = Saved.objects.filter(subscriber_id=reader_id, paper__isnull=False).exclude(paper__in=hidden_ids())
    return own.select_related("paper").defer("paper__vector").order_by("-saved_at", "-pk")


def saved_among(reader_id: int, papers: Iterable[Paper]) -> dict[int, bool]:
    """Whether each of these papers that the reader has saved has a note, by the paper's id."""
    rows = Saved.objects.filter(subscriber_id=reader_id, paper__in=papers).values_list("paper", "note")
    return {paper_id: bool(note) for paper_id, note in rows}


def kept_among(reader_id: int, papers: Sequence[AnyPaper]) -> dict[int | str, Kept]:
    """The note and the collections of each of these papers that the reader has saved, by its `pk`, in one query."""
    outside = [paper for paper in papers if isinstance(paper, OutsidePaper)]
    of_vote = {paper.vote.pk: paper.pk for paper in outside if paper.vote}
    of_saved = {paper.saved_id: paper.pk for paper in outside if paper.saved_id}
    stored = [paper.pk for paper in papers if isinstance(paper, Paper)]
    saves = Saved.objects.filter(
        Q(paper__in=stored) | Q(copy__vote__in=of_vote) | Q(pk__in=of_saved), subscriber_id=reader_id
    )
    fields = "pk", "paper", "copy__vote", "note", "collected__collection", "collected__collection__name"
    kept: dict[int | str, Kept] = {}
    for pk, paper_id, vote_id, note, collection_id, name in saves.values_list(*fields).order_by(Lower(fields[-1])):
        own = kept.setdefault(paper_id or of_saved.get(pk) or of_vote[vote_id], Kept(note))
        if collection_id:
            own.collections[collection_id] = name
    return kept
