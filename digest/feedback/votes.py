"""“More like this” and “less like this”.

A like can have several origins: a button, and any number of uploads, whose entries are the vote's `items`. What was
cast with a button stands over the uploads, and taking it back leaves their like.
"""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Min, OuterRef, QuerySet, Subquery
from django.utils import timezone

from digest.feedback.models import Vote
from digest.feedback.signals import vote_recorded
from digest.papers.models import Paper
from digest.plumbing.quotas import Quota, give_back, is_used_up, may_use

UNDO = "undo"
IS_LIKE = {"more": True, "less": False}
# Marks, by its id, a vote that a button has lately turned into its opposite.
REVERSED = Quota("reversed-vote", 1, timedelta(days=1))


def is_like(choice: str) -> bool:
    """Whether the choice is "more" and not "less". Raises ValidationError for anything else."""
    if choice not in IS_LIKE:
        raise ValidationError("A vote is “more” or “less”.")
    return IS_LIKE[choice]


def cast_vote(subscriber_id: int, paper: Paper, choice: str) -> None:
    """Record or take back the reader's vote on the paper.

    The choice is "more", "less" or "undo". Raises ValidationError for anything else.
    """
    if choice == UNDO:
        take_back(Vote.objects.filter(subscriber_id=subscriber_id, paper=paper))
    else:
        record_vote(subscriber_id, paper, is_like(choice))


@transaction.atomic
def press_vote(subscriber_id: int, paper: Paper, choice: str) -> None:
    """Record "more" or "less", and remember for `undo_press` if that reverses a vote. Raises ValidationError."""
    liked = is_like(choice)
    _remember_reversal(cast_by(subscriber_id).filter(paper=paper), liked)
    record_vote(subscriber_id, paper, liked)


@transaction.atomic
def press_again(votes: QuerySet[Vote], choice: str) -> None:
    """As `press_vote`, for a paper that the catalogue lacks, and that has a vote already."""
    liked = is_like(choice)
    _remember_reversal(votes, liked)
    votes.update(liked=liked, is_imported=False, created_at=timezone.now())


def _remember_reversal(votes: QuerySet[Vote], liked: bool) -> None:
    for vote_id in _ids_cast_as(votes, not liked):
        # Liking a paper again mends a slip, which must not come back.
        if not may_use(REVERSED, str(vote_id)) and liked:
            give_back((REVERSED, str(vote_id)))


@transaction.atomic
def undo_press(votes: QuerySet[Vote], choice: str) -> None:
    """Undo those of the votes that still stand as this choice. One that reversed a vote gives way to that vote."""
    for vote_id in _ids_cast_as(votes, is_like(choice)):
        vote = votes.filter(pk=vote_id)
        if is_used_up(REVERSED, str(vote_id)):
            give_back((REVERSED, str(vote_id)))
            vote.update(liked=not is_like(choice))
        else:
            take_back(vote)


def _ids_cast_as(votes: QuerySet[Vote], liked: bool) -> list[int]:
    return list(votes.filter(is_imported=False, liked=liked).select_for_update().values_list("pk", flat=True))


@transaction.atomic
def record_vote(subscriber_id: int, paper: Paper, liked: bool) -> None:
    """Store the reader's like or dislike of the paper. A later vote on the same paper replaces the earlier one."""
    own = Vote.objects.filter(subscriber_id=subscriber_id)
    # They may have uploaded it before the catalogue had it.
    uploaded = own.filter(paper=None, items__title_hash=paper.title_hash).values_list("pk", flat=True).first()
    if uploaded and not own.filter(paper=paper).exists():
        own.filter(pk=uploaded).update(paper=paper)
    vote = Vote(subscriber_id=subscriber_id, paper=paper, liked=liked)
    vote.copy_from(paper)
    Vote.objects.bulk_create(
        [vote],
        update_conflicts=True,
        unique_fields=["subscriber", "paper"],
        update_fields=["liked", "is_imported", "created_at"],
    )
    vote_recorded.send(Vote, reader_id=subscriber_id, paper=paper)


@transaction.atomic
def take_back(votes: QuerySet[Vote]) -> int:
    """Take back those of the votes that were cast with a button, and return how many. An upload's like remains."""
    cast = votes.filter(is_imported=False)
    _, deleted = cast.filter(items=None).only("pk").delete()
    uploaded_at = Vote.objects.filter(pk=OuterRef("pk")).values("pk").annotate(first=Min("items__upload__created_at"))
    in_library = cast.update(liked=True, is_imported=True, created_at=Subquery(uploaded_at.values("first")))
    return deleted.get(Vote._meta.label, 0) + in_library


def remove_vote(subscriber_id: int, vote_id: int, only_if_cast: bool = False) -> None:
    """Take back a vote, or else remove a like from the library.

    It goes by the vote's own id, since it may have no stored paper.
    """
    vote = Vote.objects.filter(subscriber_id=subscriber_id, pk=vote_id)
    if not take_back(vote) and not only_if_cast:
        vote.delete()


def cast_by(subscriber_id: int) -> QuerySet[Vote]:
    return Vote.objects.filter(subscriber_id=subscriber_id, is_imported=False)


class PaperVotes(dict[Any, bool]):
    """Whether the reader likes each paper that they voted on or uploaded, by its id."""

    only_uploaded: frozenset[Any] = frozenset()
    # Those on their reading list, and whether each has a note. Pages fill it in.
    saved: Mapping[Any, bool] = {}
    # Their notes and collections. Only for a reader who is signed in.
    kept: Mapping[Any, Any] = {}
    has_lab = False


def votes_on(subscriber_id: int, papers: Iterable[Paper]) -> PaperVotes:
    rows = Vote.objects.filter(subscriber_id=subscriber_id, paper__in=papers).values_list(
        "paper__pk", "liked", "is_imported"
    )
    votes = PaperVotes((paper_id, liked) for paper_id, liked, _ in rows)
    votes.only_uploaded = frozenset(paper_id for paper_id, _, is_imported in rows if is_imported)
    return votes
