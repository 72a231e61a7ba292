"""Following an author from one of their papers, which tells them from their namesakes."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import Subscriber
from digest.feedback.models import Follow, Followed
from digest.matching.authorship import name_by_initials, papers_of
from digest.matching.namesakes import Person, group_by_person
from digest.matching.paper_index import PaperIndex
from digest.papers.authors import author_on, papers_bearing
from digest.papers.catalogue import site_vocabulary
from digest.papers.models import Paper

MAX_FOLLOWS = 200
# Namesakes are told apart among so many of a name's latest papers.
PAPERS_COMPARED = 200


def prepare_follow(follow: Followed, paper: Paper) -> None:
    """Fill in a follow with what tells this author from their namesakes. Raises ValidationError. The caller saves."""
    if Follow.objects.filter(subscriber_id=follow.subscriber_id).exclude(pk=follow.pk).count() >= MAX_FOLLOWS:
        raise ValidationError(f"A reader may follow {MAX_FOLLOWS} authors at most.")
    follow.is_every = follow.is_every and follow.pk is not None
    choose_namesake(follow, paper)


def choose_namesake(row: Followed, paper: Paper) -> None:
    """Make the row stand for the author of its name who wrote this paper. Raises ValidationError."""
    name = author_on(paper, row.text)
    if name is None:
        raise ValidationError(f"“{row.text}” is not an author of that paper.")
    # The fuller of the two spellings, so that "Juan García" is not followed as every "J. García".
    row.text = max(name, row.text, key=lambda spelling: ("." not in spelling.split()[0], " " in spelling))
    own = next((papers for papers in namesakes_of(row.text) if paper in papers), [])
    row.kind, row.paper, row.title = Followed.Kind.AUTHOR, paper, paper.title
    row.authors = list(dict.fromkeys(author for one in [paper, *own] for author in one.authors))
    row.categories = list(dict.fromkeys(category for one in [paper, *own] for category in one.categories))


def namesakes_of(name: str) -> list[list[Paper]]:
    """The papers of each person who seems to bear a common name. A rare name gives none.

    The most prolific come first, and those who fit only by their initials last.
    """
    counts = site_vocabulary().name_counts
    papers = papers_bearing(name, PAPERS_COMPARED) if counts.is_common(name) else []
    groups = group_by_person(name, [paper.document for paper in papers], counts)
    groups.sort(key=lambda group: all(name_by_initials(name, papers[place].document, counts) for place in group))
    return [[papers[place] for place in group] for group in groups]


def follow_author(subscriber_id: int, paper: Paper, name: str) -> Follow:
    """Follow one of the paper's authors. Following the same person again changes nothing."""
    follow = Follow(subscriber_id=subscriber_id, text=name)
    with transaction.atomic():
        Subscriber.objects.select_for_update().filter(pk=subscriber_id).first()
        if existing := followed_on(subscriber_id, paper).get(author_on(paper, name) or ""):
            return existing
        prepare_follow(follow, paper)
        follow.save()
    return follow


def followed_on(subscriber_id: int, paper: Paper) -> dict[str, Follow]:
    """The paper's authors whom the reader follows, by their names as the paper prints them."""
    index = PaperIndex([paper.document], site_vocabulary().name_counts)
    follows = Follow.objects.filter(subscriber_id=subscriber_id)
    return {name: one for one in follows for _, name in papers_of(index, one.text, person_of(one)).values()}


def is_on(row: Followed, paper: Paper) -> bool:
    """Whether the row's author is among the paper's."""
    return bool(papers_of(PaperIndex([paper.document], site_vocabulary().name_counts), row.text, person_of(row)))


def person_of(row: Followed) -> Person | None:
    """The one person that an author's row stands for; None if the row is for anyone of that name."""
    return Person.of(row.text, row.authors, row.categories) if row.authors else None


def follow_if_possible(subscriber_id: int, paper_id: int, name: str) -> None:
    """Follow an author of the paper, or do nothing if that fails.

    It is for a wish made at sign-up, whose failure must not spoil the confirmation.
    """
    with suppress(Paper.DoesNotExist, ValidationError):
        follow_author(subscriber_id, Paper.objects.get(pk=paper_id), name)


def unfollow_author(subscriber_id: int, follow_id: int) -> None:
    Follow.objects.filter(subscriber_id=subscriber_id, pk=follow_id).delete()
