"""Apply "Never show me" to the papers that reach a reader without being ranked: pins, shares and catches."""

from collections.abc import Collection, Sequence
from functools import cache

from accounts.models import Subscriber
from digest.interests.exclusions import may_exclude
from digest.matching.paper_index import PaperIndex
from digest.papers.catalogue import site_vocabulary
from digest.papers.models import DOCUMENT_FIELDS, Paper
from digest.recommend.wish_lists import lists_of_readers
from digest.text.queries import Query

# The ids of a reader and of a paper.
Offer = tuple[int, int]


def rules_anything_out(reader: Subscriber) -> bool:
    """Whether the reader has a mute, or an interest that may leave something out.

    This quick test spares reading the lists of most readers.
    """
    return bool(reader.mutes) or any(map(may_exclude, reader.interests))


def unwanted_offers(offers: Collection[Offer]) -> set[Offer]:
    """The offers whose paper its reader has asked never to be shown."""
    lists = lists_of_readers({reader_id for reader_id, _ in offers}) if offers else {}
    never = {reader_id: own.never for reader_id, own in lists.items()}
    answers = answer_any([(paper_id, never.get(reader_id, ())) for reader_id, paper_id in offers])
    return {offer for offer, is_unwanted in zip(offers, answers, strict=True) if is_unwanted}


def answer_any(questions: Sequence[tuple[int, Sequence[Query]]]) -> list[bool]:
    """For each paper's id and its queries, whether the paper answers one of them."""
    papers = Paper.objects.only(*DOCUMENT_FIELDS).in_bulk({paper_id for paper_id, queries in questions if queries})
    if not papers:
        return [False] * len(questions)
    rows = {pk: row for row, pk in enumerate(papers)}
    select = cache(PaperIndex([paper.document for paper in papers.values()], site_vocabulary().name_counts).select)
    return [pk in rows and any(select(query)[rows[pk]] for query in queries) for pk, queries in questions]
