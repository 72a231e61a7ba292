"""Ask OpenAlex once a week how often each paper of the last year has been cited."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from digest.papers.catalogue import recent_papers
from digest.papers.models import Paper, SourceState
from digest.papers.openalex_access import asking_openalex, dois_of, is_openalex_open
from digest.plumbing.jobs import Job, Queue
from digest.sources.openalex import KEYS_A_CALL, NAME
from digest.sources.records import SourceError

COUNTED_FOR = timedelta(days=365)
A_PASS_EVERY = timedelta(days=7)
CALLS_A_TURN = 5


def count_next_citations() -> bool:
    """Make the next few calls of the weekly pass over the papers. Returns False if there is nothing more to do."""
    if not is_openalex_open():
        return False
    now = timezone.now()
    place = SourceState.objects.get_or_create(name=NAME)[0].checkpoint
    if not place or (place["is_done"] and now - datetime.fromisoformat(place["began"]) > A_PASS_EVERY):
        place = {"began": now.isoformat(), "after": 0, "is_done": False}
    if place["is_done"]:
        return False
    counted = recent_papers(COUNTED_FOR).filter(is_sample=False).only("key", "doi", "citations").order_by("pk")
    with suppress(SourceError), asking_openalex() as openalex:
        for _ in range(CALLS_A_TURN):
            papers = list(counted.filter(pk__gt=place["after"])[:KEYS_A_CALL])
            _store(papers, openalex.citation_counts([doi for paper in papers for doi in dois_of(paper)]))
            place |= {"after": papers[-1].pk if papers else 0, "is_done": len(papers) < KEYS_A_CALL}
            # A pass over an empty catalogue does not count.
            SourceState.objects.filter(name=NAME).update(checkpoint=place if counted.exists() else {})
            if place["is_done"]:
                break
    return not place["is_done"]


def _store(papers: list[Paper], counts: dict[str, int]) -> None:
    for paper in papers:
        # The larger of the preprint's and the journal's, since a citation may count for both.
        count = max((counts.get(doi, 0) for doi in dois_of(paper)), default=0) or None
        if count != paper.citations:
            Paper.objects.filter(pk=paper.pk).update(citations=count)


COUNTING_CITATIONS = Job(
    name="counting citations",
    queue=Queue.FETCH,
    due=is_openalex_open,
    run=lambda _: count_next_citations(),
    every=timedelta(minutes=1),
    threads=1,
)
