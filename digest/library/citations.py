"""Papers and likes as references, to be written as BibTeX."""

from collections.abc import Iterator

from django.db.models import QuerySet

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.references.bibtex_export import PaperReference, family_name_first
from digest.references.entries import ABSTRACT_KEPT, Reference
from digest.sources.identifiers import is_doi, parse_arxiv_id

VOTES_AT_ONCE = 900


def cite_paper(paper: Paper) -> PaperReference:
    return PaperReference(
        title=paper.title,
        authors=tuple(paper.authors),
        year=paper.published.year,
        venue=paper.venue,
        key=paper.key,
        link=paper.link,
        is_withdrawn=paper.is_withdrawn,
        tex_title=paper.tex_title or "",
    )


def citation_tags(paper: Paper) -> list[tuple[str, str]]:
    """What a page's `citation_` tags say, as Zotero's button and Google Scholar read them."""
    is_in_journal = paper.standing >= Paper.Standing.PUBLISHED
    tags = [
        ("title", paper.title),
        *(("author", family_name_first(name)) for name in paper.authors),
        ("publication_date", f"{paper.published:%Y/%m/%d}"),
        ("journal_title", paper.venue if is_in_journal else ""),
        ("doi", paper.doi or (paper.key if is_doi(paper.key) else "")),
        ("arxiv_id", paper.key if parse_arxiv_id(paper.key) else ""),
        ("abstract_html_url", paper.url),
        ("pdf_url", dict(paper.links).get("PDF", "")),
        ("abstract", paper.abstract[:ABSTRACT_KEPT]),
    ]
    return [(name, content) for name, content in tags if content]


def cite_vote(vote: Vote) -> Reference:
    if vote.paper:
        return cite_paper(vote.paper)
    if item := vote.item:
        return Reference(title=vote.title, authors=tuple(item.authors), year=item.year, venue=item.venue, key=item.key)
    return Reference(title=vote.title)


def citable_votes(reader: Subscriber) -> QuerySet[Vote]:
    """Newest first."""
    votes = Vote.objects.filter(subscriber=reader).select_related("paper").prefetch_related("items")
    return votes.order_by("-created_at", "-pk").defer("vector", "paper__vector", "paper__abstract")


def shown_votes(reader: Subscriber, liked: bool) -> QuerySet[Vote]:
    return citable_votes(reader).filter(liked=liked).exclude(paper__in=hidden_ids())


def cite_likes(reader: Subscriber) -> Iterator[Reference]:
    return map(cite_vote, shown_votes(reader, liked=True).iterator(VOTES_AT_ONCE))
