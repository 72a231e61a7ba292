"""“More like this” and “less like this”."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError

from digest.feedback.models import Vote
from digest.papers.models import Paper

UNDO = "undo"
_IS_LIKE = {"more": True, "less": False}


def is_like(choice: str) -> bool:
    """For "more" or "less". Raises ValidationError for anything else."""
    if choice not in _IS_LIKE:
        raise ValidationError("A vote is “more” or “less”.")
    return _IS_LIKE[choice]


def cast_vote(subscriber_id: int, paper: Paper, choice: str) -> None:
    """The choice is "more", "less" or "undo". Raises ValidationError for anything else."""
    if choice == UNDO:
        Vote.objects.filter(subscriber_id=subscriber_id, paper=paper).delete()
    else:
        record_vote(subscriber_id, paper, is_like(choice))


def record_vote(subscriber_id: int, paper: Paper, liked: bool) -> None:
    """A later vote on the same paper replaces the earlier one."""
    vote = Vote(subscriber_id=subscriber_id, paper=paper, liked=liked)
    vote.copy_from(paper)
    Vote.objects.bulk_create(
        [vote],
        update_conflicts=True,
        unique_fields=["subscriber", "paper"],
        update_fields=["liked", "is_imported", "created_at"],
    )


def remove_vote(subscriber_id: int, vote_id: int) -> None:
    """By its own id, since an uploaded like may have no paper in the catalogue."""
    Vote.objects.filter(subscriber_id=subscriber_id, pk=vote_id).delete()


def votes_on(subscriber_id: int, papers: Iterable[Paper]) -> dict[int, bool]:
    """Whether the reader liked each of these papers that they voted on, by its id."""
    return dict(Vote.objects.filter(subscriber_id=subscriber_id, paper__in=papers).values_list("paper__pk", "liked"))
