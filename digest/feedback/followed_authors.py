"""Following an author, always from one of their papers."""

from contextlib import suppress

from django.core.exceptions import ValidationError

from digest.feedback.models import Follow
from digest.papers.models import Paper
from digest.ranking.documents import name_key

MAX_FOLLOWS = 200


def prepare_follow(follow: Follow, paper: Paper) -> None:
    """Copy what tells this author from their namesakes; raises ValidationError. The caller saves."""
    name = next((author for author in paper.authors if name_key(author) == name_key(follow.name)), None)
    if name is None:
        raise ValidationError(f"“{follow.name}” is not an author of that paper.")
    if Follow.objects.filter(subscriber_id=follow.subscriber_id).exclude(pk=follow.pk).count() >= MAX_FOLLOWS:
        raise ValidationError(f"A reader may follow {MAX_FOLLOWS} authors at most.")
    follow.name = name
    follow.paper = paper
    follow.authors = paper.authors
    follow.copy_from(paper)


def follow_author(subscriber_id: int, paper: Paper, name: str) -> Follow:
    follow = Follow(subscriber_id=subscriber_id, name=name)
    prepare_follow(follow, paper)
    if existing := Follow.objects.filter(subscriber_id=subscriber_id, paper=paper, name=follow.name).first():
        return existing
    follow.save()
    return follow


def follow_if_possible(subscriber_id: int, paper_id: int, name: str) -> None:
    """For a wish made at sign-up, whose failure must not spoil the confirmation."""
    with suppress(Paper.DoesNotExist, ValidationError):
        follow_author(subscriber_id, Paper.objects.get(pk=paper_id), name)


def unfollow_author(subscriber_id: int, follow_id: int) -> None:
    Follow.objects.filter(subscriber_id=subscriber_id, pk=follow_id).delete()
