"""Ask OpenAlex which new papers cite those that readers have marked as their own."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from digest.papers.identity import papers_by_key
from digest.papers.openalex_access import asking_openalex, dois_of, is_openalex_open
from digest.papers.store import Stored, store_records
from digest.plumbing.setbacks import sparing_the_rest
from digest.sources.openalex import doi_of
from digest.watches.catching import WATCHING
from digest.watches.models import Catch, Watch

ASK_EVERY = timedelta(days=1)
# OpenAlex learns a paper's references weeks after it appears.
LATENESS = timedelta(days=60)
A_TURN = 5


def ask_for_next_citers() -> bool:
    now = timezone.now()
    due = Watch.objects.filter(kind=Watch.Kind.CITING, next_ask_at__lte=now, subscriber__state__in=WATCHING)
    if not is_openalex_open() or not (
        keys := list(dict.fromkeys(due.order_by("next_ask_at").values_list("text", flat=True)[:A_TURN]))
    ):
        return False
    with asking_openalex() as openalex:
        for key in keys:
            # First, so that one that fails goes to the back of the queue.
            watch_ids = list(due.filter(text=key).values_list("pk", flat=True))
            due.filter(text=key).update(next_ask_at=now + ASK_EVERY)
            own = papers_by_key([key]).get(key)
            records = openalex.citers_of(dois_of(own) if own else [doi_of(key)], (now - LATENESS).date()).records
            sparing_the_rest(records, lambda some: store_records(some, Stored()))
            citers = set(papers_by_key([record.id for record in records]).values()) - {own}
            with transaction.atomic():
                watches = Watch.objects.filter(pk__in=watch_ids)
                Catch.objects.bulk_create(
                    [Catch(watch=one, paper=paper) for one in watches for paper in citers], ignore_conflicts=True
                )
    return True
