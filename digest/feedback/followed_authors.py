"""Following an author, always from one of their papers."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import Subscriber
from digest.feedback.models import Follow
from digest.papers.authors import author_on
from digest.papers.models import Paper
from digest.ranking.documents import LONG_AUTHOR_LIST, name_key

MAX_FOLLOWS = 200


def prepare_follow(follow: Follow, paper: Paper) -> None:
    """Copy what tells this author from their namesakes; raises ValidationError. The caller saves."""
    name = author_on(paper, follow.name)
    if name is None:
        raise ValidationError(f"“{follow.name}” is not an author of that paper.")
    if Follow.objects.filter(subscriber_id=follow.subscriber_id).exclude(pk=follow.pk).count() >= MAX_FOLLOWS:
        raise ValidationError(f"A reader may follow {MAX_FOLLOWS} authors at most.")
    follow.name = name
    follow.paper = paper
    follow.authors = paper.authors
    follow.copy_from(paper)


def follow_author(subscriber_id: int, paper: Paper, name: str) -> Follow:
    """Following the same person again changes nothing."""
    with transaction.atomic():
        Subscriber.objects.select_for_update().filter(pk=subscriber_id).first()
        if existing := followed_on(subscriber_id, paper).get(author_on(paper, name) or ""):
            return existing
        follow = Follow(subscriber_id=subscriber_id, name=name)
        prepare_follow(follow, paper)
        follow.save()
    return follow


def followed_on(subscriber_id: int, paper: Paper) -> dict[str, Follow]:
    """The paper's authors whom the reader follows: from this paper, or from one with a co-author in common."""
    names = {name_key(author): author for author in paper.authors}
    followed = {}
    for follow in Follow.objects.filter(subscriber_id=subscriber_id).only("name", "paper", "authors", "title"):
        own = name_key(follow.name)
        coauthors = names.keys() & set(map(name_key, follow.authors)) - {own}
        by_chance = max(len(names), len(follow.authors)) // LONG_AUTHOR_LIST
        if own in names and (follow.paper_id == paper.pk or len(coauthors) > by_chance):
            followed[names[own]] = follow
    return followed


def follow_if_possible(subscriber_id: int, paper_id: int, name: str) -> None:
    """For a wish made at sign-up, whose failure must not spoil the confirmation."""
    with suppress(Paper.DoesNotExist, ValidationError):
        follow_author(subscriber_id, Paper.objects.get(pk=paper_id), name)


def unfollow_author(subscriber_id: int, follow_id: int) -> None:
    Follow.objects.filter(subscriber_id=subscriber_id, pk=follow_id).delete()
