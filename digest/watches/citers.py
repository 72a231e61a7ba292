"""Ask OpenAlex which new papers cite those that readers have marked as their own."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from digest.feedback.models import Followed
from digest.papers.identity import papers_by_key
from digest.papers.openalex_access import asking_openalex, dois_of, is_openalex_open
from digest.papers.store import Stored, store_records
from digest.plumbing.jobs import JobByRow, Queue
from digest.plumbing.setbacks import BackOff, isolate_failures
from digest.sources.openalex import doi_of
from digest.watches.catching import WATCHING
from digest.watches.models import Catch

ASK_EVERY = timedelta(days=1)
# OpenAlex learns a paper's references weeks after it appears.
LATENESS = timedelta(days=60)


def _watches_due() -> QuerySet[Followed]:
    due = Followed.objects.filter(
        kind=Followed.Kind.CITING, next_ask_at__lte=timezone.now(), subscriber__state__in=WATCHING
    )
    return due.order_by("next_ask_at") if is_openalex_open() else due.none()


def _ask_for_citers(watch: Followed) -> None:
    """Ask OpenAlex what cites the watch's paper, and store the citers as catches for everyone who watches it."""
    now = timezone.now()
    key = watch.text
    watch_ids = list(_watches_due().filter(text=key).values_list("pk", flat=True))
    own = papers_by_key([key]).get(key)
    with asking_openalex() as openalex:
        records = openalex.citers_of(dois_of(own) if own else [doi_of(key)], (now - LATENESS).date()).records
    isolate_failures(records, lambda some: store_records(some, Stored()))
    citers = set(papers_by_key([record.id for record in records]).values()) - {own}
    with transaction.atomic():
        watches = Followed.objects.filter(pk__in=watch_ids)
        watches.update(next_ask_at=now + ASK_EVERY)
        Catch.objects.bulk_create(
            [Catch(watch=one, paper=paper) for one in watches for paper in citers], ignore_conflicts=True
        )


ASKING_FOR_CITERS = JobByRow(
    name="asking for citing papers",
    queue=Queue.FETCH,
    due=_watches_due,
    run=_ask_for_citers,
    # Longer than OpenAlex's own, so that a paper that it always refuses lets the others go first.
    back_off=BackOff(timedelta(hours=1), timedelta(days=1)),
    threads=1,
    items=("watch", "watches"),
)
