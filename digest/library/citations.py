"""Papers and likes as references, to be written as BibTeX."""

from collections.abc import Iterator

from django.db.models import QuerySet

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.papers.models import Paper
from digest.references.bibtex_export import PaperReference
from digest.references.entries import Reference


def cite_paper(paper: Paper) -> Reference:
    return PaperReference(
        title=paper.title,
        authors=tuple(paper.authors),
        year=paper.published.year,
        venue=paper.venue,
        key=paper.key,
        link=paper.link,
        is_withdrawn=paper.is_withdrawn,
    )


def cite_vote(vote: Vote) -> Reference:
    if vote.paper:
        return cite_paper(vote.paper)
    if item := getattr(vote, "item", None):
        return Reference(title=vote.title, authors=tuple(item.authors), year=item.year, venue=item.venue, key=item.key)
    return Reference(title=vote.title)


def citable_votes(reader: Subscriber) -> QuerySet[Vote]:
    """Newest first."""
    votes = Vote.objects.filter(subscriber=reader).select_related("paper", "item").order_by("-created_at", "-pk")
    return votes.defer("vector", "paper__vector", "paper__abstract")


def cite_likes(reader: Subscriber) -> Iterator[Reference]:
    return map(cite_vote, citable_votes(reader).filter(liked=True).iterator())
