"""Saving, marking, noting and exporting."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from digest.library.citations import cite_paper
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.text import plain_lines
from digest.plumbing.merging import merged
from digest.reading_list.models import Saved
from digest.references.bibtex_export import PaperReference

MAX_SAVED = 5_000
MAX_NOTE = 2_000


def save_paper(reader_id: int, paper: Paper) -> Saved:
    """Put the paper on the reader's reading list. Saving it again changes nothing. Raises ValidationError."""
    own = Saved.objects.filter(subscriber_id=reader_id)
    if own.exclude(paper=paper).count() >= MAX_SAVED:
        raise ValidationError(f"A reading list may hold {MAX_SAVED:,} papers. Remove some first.")
    return own.get_or_create(subscriber_id=reader_id, paper=paper)[0]


@transaction.atomic
def unsave_paper(reader_id: int, paper_id: int, shown_note: str | None = None) -> None:
    """Take the paper off the list. Raises ValidationError if it has a note other than the one that a page showed."""
    for saved in Saved.objects.filter(subscriber_id=reader_id, paper_id=paper_id).select_for_update():
        if shown_note is not None and saved.note not in ("", plain_lines(shown_note)):
            raise ValidationError("That paper stays saved, since it has a note that this page did not show.")
        saved.delete()


@transaction.atomic
def annotate(
    reader_id: int, paper: Paper, is_read: bool | None = None, note: str | None = None, since: str | None = None
) -> Saved:
    """Set whether the paper is read, and its note, saving it if need be. Raises ValidationError.

    None leaves a part as it is. `since` is the note that a form began with: lines written elsewhere meanwhile stay.
    """
    saved = save_paper(reader_id, paper)
    saved.refresh_from_db(from_queryset=Saved.objects.select_for_update())
    if is_read is not None:
        saved.is_read = is_read
    if note is not None:
        versions = saved.note, saved.note if since is None else since, note
        saved.note = "\n".join(merged(*(plain_lines(text).splitlines() for text in versions))).strip()
    if len(saved.note) > MAX_NOTE:
        which = "that one" if saved.note == plain_lines(note or "") else "with what you wrote elsewhere, that one"
        raise ValidationError(f"A note may have {MAX_NOTE:,} characters, and {which} has {len(saved.note):,}.")
    saved.save(update_fields=["is_read", "note"])
    return saved


def reading_list(reader_id: int) -> QuerySet[Saved]:
    """The reader's saved papers, newest first."""
    own = Saved.objects.filter(subscriber_id=reader_id).exclude(paper__in=hidden_ids())
    return own.select_related("paper").defer("paper__vector").order_by("-saved_at", "-pk")


def saved_among(reader_id: int, papers: Iterable[Paper]) -> dict[int, bool]:
    """Whether each of these papers that the reader has saved has a note, by the paper's id."""
    rows = Saved.objects.filter(subscriber_id=reader_id, paper__in=papers).values_list("paper", "note")
    return {paper_id: bool(note) for paper_id, note in rows}


def cite_saved(reader_id: int) -> Iterator[PaperReference]:
    for saved in reading_list(reader_id).iterator():
        yield replace(cite_paper(saved.paper), abstract=saved.paper.abstract, annotation=saved.note)
