"""The operator's hand in the digests: pinned papers, hidden papers and a note."""

from collections.abc import Collection, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.models import Note
from digest.outbox.models import NEVER_SENT
from digest.papers.models import Mark, Paper
from digest.papers.pinned_and_hidden import MAX_PINS, ROUND_OF_DIGESTS, mark, pinned_papers
from digest.told.models import Edition


def pin(paper: Paper) -> None:
    """Pin the paper, so that it goes into readers' digests. Raises ValidationError."""
    if paper.is_withdrawn:
        raise ValidationError("A withdrawn paper cannot be pinned.")
    if len(set(pinned_papers()) - {paper}) >= MAX_PINS:
        raise ValidationError(f"{MAX_PINS} papers are pinned already. Unpin one first.")
    mark(paper, Mark.Kind.PINNED)


def hide(paper: Paper) -> None:
    """Hide the paper from the site. Mail that has not gone loses it when it is written."""
    mark(paper, Mark.Kind.HIDDEN)


def current_note() -> Note | None:
    return Note.objects.filter(ends_at__gt=timezone.now()).order_by("pk").last()


@transaction.atomic
def add_note(text: str) -> None:
    """Add an editor's note for the next round of digests. It takes the place of the one before."""
    now = timezone.now()
    Note.objects.filter(ends_at__gt=now).update(ends_at=now)
    Note.objects.create(text=text, ends_at=now + ROUND_OF_DIGESTS)


def correct_note(text: str) -> None:
    Note.objects.filter(ends_at__gt=timezone.now()).update(text=text)


def withdraw_note() -> None:
    Note.objects.filter(ends_at__gt=timezone.now()).update(ends_at=timezone.now(), is_withdrawn=True)


def notes_for(readers: Sequence[Subscriber]) -> dict[int, Note]:
    """The current note, for each of the readers who has not had it."""
    if (note := current_note()) is None:
        return {}
    with_it = Edition.objects.filter(subscriber__in=readers, note=note).exclude(delivery__state__in=NEVER_SENT)
    return dict.fromkeys({reader.pk for reader in readers} - set(with_it.values_list("subscriber", flat=True)), note)


def settle_notes(editions: Collection[Edition], readers: Sequence[Subscriber]) -> None:
    """Give the editions that are about to be sent the note that stands now, unless their readers have had it."""
    current, owed = current_note(), notes_for(readers)
    changed = []
    for edition in editions:
        note = current if edition.note == current else owed.pop(edition.subscriber_id, None)
        if note != edition.note:
            edition.note = note
            changed.append(edition)
    Edition.objects.bulk_update(changed, ["note"])
