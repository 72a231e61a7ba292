"""Papers and likes as references, to be written as BibTeX."""

from collections.abc import Iterator

from django.db.models import QuerySet

from accounts.models import Subscriber
from digest.editions.models import Label
from digest.papers.models import Paper
from digest.references.entries import Reference
from digest.references.writing import PaperReference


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


def cite_label(label: Label) -> Reference:
    if label.paper:
        return cite_paper(label.paper)
    if item := getattr(label, "item", None):
        return Reference(title=label.title, authors=tuple(item.authors), year=item.year, venue=item.venue, key=item.key)
    return Reference(title=label.title)


def citable_labels(reader: Subscriber) -> QuerySet[Label]:
    """Newest first."""
    labels = reader.labels.select_related("paper", "item").order_by("-created_at", "-pk")
    return labels.defer("vector", "paper__vector", "paper__abstract")


def cite_likes(reader: Subscriber) -> Iterator[Reference]:
    return map(cite_label, citable_labels(reader).filter(liked=True).iterator())
