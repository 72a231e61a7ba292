"""Saving, marking, noting and exporting."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from digest.library.citations import cite_paper
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.text import plain_lines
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


def unsave_paper(reader_id: int, paper_id: int) -> None:
    Saved.objects.filter(subscriber_id=reader_id, paper_id=paper_id).delete()


def annotate(reader_id: int, paper: Paper, is_read: bool | None = None, note: str | None = None) -> Saved:
    """Set whether the paper is read, and its note, saving it if need be. Raises ValidationError.

    None leaves a part as it is.
    """
    note = note and plain_lines(note)
    if note and len(note) > MAX_NOTE:
        raise ValidationError(f"A note may have {MAX_NOTE:,} characters, and that one has {len(note):,}.")
    saved = save_paper(reader_id, paper)
    changes = {name: value for name, value in (("is_read", is_read), ("note", note)) if value is not None}
    vars(saved).update(changes)
    saved.save(update_fields=changes)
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
