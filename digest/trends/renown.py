"""Turn readers' likes and saves, and citations, into one number that compares across fields and ages."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from datetime import date, timedelta

from django.db.models import Count, Exists, OuterRef, Q

from digest.feedback.models import Vote
from digest.papers.catalogue import listed_papers
from digest.papers.models import Paper
from digest.plumbing.jobs import Job, Queue, ShouldStop
from digest.plumbing.locks import lock
from digest.reading_list.models import Saved

# With fewer, a colleague could tell who they are.
FEWEST_READERS = 3
AT_ONCE = 900


def update_renown() -> None:
    admirers = _admirers()
    marked = Paper.objects.filter(Q(citations__isnull=False) | Q(renown__isnull=False))
    fields = "categories", "listed_on", "admirers", "citations", "renown"
    papers = {paper.pk: paper for paper in marked.only(*fields).iterator()}
    papers |= listed_papers().only(*fields).in_bulk(admirers.keys() - papers.keys())
    peers = {pk: _field_and_age(paper.categories, paper.listed_on) for pk, paper in papers.items()}
    by_readers = standing_among_peers({pk: count for pk, count in admirers.items() if pk in papers}, peers)
    by_citations = standing_among_peers({pk: one.citations for pk, one in papers.items() if one.citations}, peers)
    changes = defaultdict(list)
    for pk, paper in papers.items():
        now = admirers.get(pk), max(by_readers.get(pk, 0), by_citations.get(pk, 0)) or None
        if now != (paper.admirers, paper.renown):
            changes[now].append(pk)
    for (count, renown), ids in changes.items():
        for start in range(0, len(ids), AT_ONCE):
            Paper.objects.filter(pk__in=ids[start : start + AT_ONCE]).update(admirers=count, renown=renown)


def standing_among_peers(counts: Mapping[int, int], peers: Mapping[int, Hashable]) -> dict[int, float]:
    """Each paper's rank, above 0 and below 1, among its peers that have a count. A lone one stands at a half."""
    groups = defaultdict(list)
    for pk, count in sorted(counts.items(), key=lambda pair: pair[1]):
        groups[peers.get(pk)].append(count)

    def standing(count: int, others: list[int]) -> float:
        place = (bisect_left(others, count) + bisect_right(others, count) + 1) / 2
        return min(max(round(place / (len(others) + 1), 2), 0.01), 0.99)

    return {pk: standing(count, groups[peers.get(pk)]) for pk, count in counts.items()}


def _field_and_age(categories: list[str], listed_on: date) -> tuple[str, int, int]:
    return "".join(categories[:1]), listed_on.year, listed_on.month


def _admirers() -> dict[int, int]:
    """How many people liked or saved each paper. Libraries are private, and do not count."""
    likes = Vote.objects.filter(liked=True, is_imported=False, paper__isnull=False)
    also_liked = Exists(likes.filter(subscriber=OuterRef("subscriber"), paper=OuterRef("paper")))
    people: Counter[int] = Counter()
    for rows in (likes, Saved.objects.filter(~also_liked, paper__isnull=False, is_unmarked=False)):
        people.update(dict(rows.order_by().values_list("paper").annotate(Count("paper"))))
    return {pk: count for pk, count in people.items() if count >= FEWEST_READERS}


def _update_alone(_: ShouldStop) -> None:
    with lock("trends", wait=False) as taken:
        if taken:
            update_renown()


UPDATING_TRENDS = Job(
    name="updating trends", queue=Queue.FETCH, run=_update_alone, every=timedelta(minutes=10), threads=1
)
