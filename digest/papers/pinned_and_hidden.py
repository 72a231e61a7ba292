"""Papers that the operator has pinned, hidden or brought back."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from digest.papers.models import Development, Mark, Paper

# Long enough for every weekly reader's next digest, even one that is held back.
ROUND_OF_DIGESTS = timedelta(days=8)
MAX_PINS = 5


def hidden_ids() -> QuerySet[Mark, int]:
    return Mark.objects.filter(kind=Mark.Kind.HIDDEN).values_list("paper_id", flat=True)


def shown_papers() -> QuerySet[Paper]:
    return Paper.objects.exclude(pk__in=hidden_ids())


def pinned_papers() -> list[Paper]:
    pins = Mark.objects.filter(kind=Mark.Kind.PINNED, since__gt=timezone.now() - ROUND_OF_DIGESTS).order_by("since")
    return [pin.paper for pin in pins.filter(paper__is_withdrawn=False).select_related("paper").defer("paper__vector")]


def mark(paper: Paper, kind: Mark.Kind) -> None:
    Mark.objects.update_or_create(paper=paper, defaults={"kind": kind, "since": timezone.now()})


def unmark(paper: Paper) -> None:
    Mark.objects.filter(paper=paper).delete()


@transaction.atomic
def undo_withdrawals(papers: QuerySet[Paper]) -> int:
    """Take back a withdrawal or retraction that was read into a source's words. Returns how many papers had one."""
    withdrawn = Paper.objects.filter(pk__in=papers.values("pk"), is_withdrawn=True)
    Development.objects.filter(paper__in=withdrawn, kind=Development.Kind.WITHDRAWN).delete()
    withdrawn.filter(standing=Paper.Standing.RETRACTED).update(standing=Paper.Standing.PUBLISHED)
    return withdrawn.update(is_withdrawn=False, revised_at=timezone.now())
