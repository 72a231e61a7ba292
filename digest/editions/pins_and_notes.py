"""The operator's hand in the digests: pinned papers, hidden papers and a note."""

from collections.abc import Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.models import Edition, FollowUp, Note, Pick
from digest.outbox.ledger import withdraw
from digest.outbox.models import NEVER_SENT, WAITING, Delivery
from digest.papers.models import Mark, Paper
from digest.papers.pinned_and_hidden import MAX_PINS, ROUND_OF_DIGESTS, mark, pinned_papers
from digest.recommend.eligibility import pins_for


def pin(paper: Paper) -> None:
    """Pin the paper, so that it goes into readers' digests. Raises ValidationError."""
    if paper.is_withdrawn:
        raise ValidationError("A withdrawn paper cannot be pinned.")
    if len(set(pinned_papers()) - {paper}) >= MAX_PINS:
        raise ValidationError(f"{MAX_PINS} papers are pinned already. Unpin one first.")
    mark(paper, Mark.Kind.PINNED)


def hide(paper: Paper) -> None:
    """Hide the paper from the site.

    It is also taken out of the digests that have not gone yet. One being composed loses it at its last check.
    """
    with transaction.atomic():
        mark(paper, Mark.Kind.HIDDEN)
        Pick.objects.filter(paper=paper, edition__delivery__state__in=WAITING).delete()
        FollowUp.objects.filter(paper=paper, edition__delivery__state__in=WAITING).delete()
        is_empty = [~Exists(rows.filter(edition__delivery=OuterRef("pk"))) for rows in (Pick.objects, FollowUp.objects)]
        withdraw(Delivery.objects.filter(*is_empty, state__in=WAITING, edition__is_welcome=False))


def add_pins(readers: Sequence[Subscriber], picks: Mapping[int, list[Pick]]) -> None:
    """Add the pinned papers to each reader's picks, on top of their own papers."""
    for reader_id, papers in pins_for(readers).items():
        for paper in papers:
            _add_pin(paper, picks[reader_id])


def _add_pin(paper: Paper, picks: list[Pick]) -> None:
    pick = next((pick for pick in picks if pick.paper_id == paper.pk), None)
    if pick is None:
        picks.append(pick := Pick(paper_id=paper.pk, position=len(picks) + 1))
    pick.reason = Pick.Reason.EDITOR
    pick.because_of = pick.matched_words = ""
    pick.share = None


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
    with transaction.atomic():
        if note := current_note():
            Edition.objects.filter(note=note, delivery__state__in=WAITING).update(note=None)
            Note.objects.filter(pk=note.pk).update(ends_at=timezone.now(), is_withdrawn=True)


def notes_for(readers: Sequence[Subscriber]) -> dict[int, Note]:
    """The current note, for each of the readers who has not had it."""
    if (note := current_note()) is None:
        return {}
    with_it = Edition.objects.filter(subscriber__in=readers, note=note).exclude(delivery__state__in=NEVER_SENT)
    return dict.fromkeys({reader.pk for reader in readers} - set(with_it.values_list("subscriber", flat=True)), note)
