"""Delete what is older than RETENTION_DAYS and of no more use."""

import time
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from digest.feedback.interest_vectors import forget_unused_phrases
from digest.feedback.models import Followed, Vote
from digest.full_text.figures import delete_old_figures
from digest.full_text.wants import forget_old_wants
from digest.labs.models import Post, Share, Shortlisted
from digest.language_model.answers import forget_old_questions
from digest.outbox import local_mailbox
from digest.outbox.models import LINKS, Delivery
from digest.own_papers.searches import forget_old_searches
from digest.papers.models import NEVER_LISTED, Mark, Paper, Popularity
from digest.plumbing.jobs import Job, Queue, ShouldStop
from digest.plumbing.locks import lock
from digest.reading_list.models import Saved
from digest.told.models import Edition, Pick
from digest.watches.models import Catch

BATCH = 900
# Other writers get their turn at SQLite meanwhile.
SECONDS_BETWEEN_BATCHES = 1
# They record what a reader has been told, for longer than any paper or follow-up could be told again.
EDITIONS_KEPT_AT_LEAST = timedelta(days=90)
# A paper that was looked up, and that nobody kept, can be fetched again.
UNLISTED_KEPT = timedelta(days=30)
_USES = Pick, Vote, Followed, Mark, Saved, Catch, Share, Shortlisted


def delete_expired() -> bool:
    """One batch of each kind; True if there may be more."""
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    forget_unused_phrases()
    forget_old_searches()
    forget_old_wants()
    forget_old_questions()
    figures = delete_old_figures(BATCH)
    with lock("catalogue"):
        unlisted = _delete_some(_unwanted_papers(timezone.now() - UNLISTED_KEPT).filter(listed_on=NEVER_LISTED))
    if not settings.RETENTION_DAYS:
        return BATCH in (figures, unlisted)
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    local_mailbox.delete_before(cutoff)
    told_before = min(cutoff, timezone.now() - EDITIONS_KEPT_AT_LEAST)
    editions = _delete_some_editions(told_before)
    Post.objects.filter(created_at__lt=told_before).delete()
    catches = _delete_some(Catch.objects.filter(caught_at__lt=told_before))
    alerts = _delete_some(
        Delivery.objects.filter(state__in=Delivery.State.values, kind=Delivery.Kind.ALERT, not_before__lt=told_before)
    )
    with lock("catalogue"):
        papers = _delete_some(_unwanted_papers(cutoff))
    counts = _delete_some(Popularity.objects.filter(day__lt=cutoff.date()))
    links = _delete_some(_spent_links(cutoff))
    return BATCH in (figures, unlisted, papers, counts, editions, catches, alerts, links)


@transaction.atomic
def _delete_some_editions(cutoff: datetime) -> int:
    """With their picks and their deliveries. The lowest ids are the oldest, so the rest are not read."""
    oldest = Edition.objects.order_by("pk").values_list("pk", "delivery", "created_at")[:BATCH]
    old = {pk: delivery_id for pk, delivery_id, created_at in oldest if created_at < cutoff}
    Edition.objects.filter(pk__in=old).only("pk").delete()
    Delivery.objects.filter(pk__in=old.values()).only("pk").delete()
    return len(old)


def _unwanted_papers(cutoff: datetime) -> QuerySet[Paper]:
    """An old paper that was stored or revised lately has its full time from then."""
    is_unused = [~Exists(model._default_manager.filter(paper=OuterRef("pk"))) for model in _USES]
    return Paper.objects.filter(*is_unused, listed_on__lt=cutoff.date(), revised_at__lt=cutoff)


def _spent_links(cutoff: datetime) -> QuerySet[Delivery]:
    """A confirmation that was used is the proof of consent."""
    old = Delivery.objects.filter(state__in=Delivery.State.values, kind__in=LINKS, not_before__lt=cutoff)
    return old.exclude(confirmation__used_at__isnull=False)


def _delete_some(rows: QuerySet) -> int:
    ids = list(rows.values_list("pk", flat=True)[:BATCH])
    rows.filter(pk__in=ids).only("pk").delete()
    return len(ids)


def _delete_and_pause(_: ShouldStop) -> bool:
    if has_more := delete_expired():
        time.sleep(SECONDS_BETWEEN_BATCHES)
    return has_more


DELETING_OLD_ROWS = Job(
    name="deleting old rows", queue=Queue.FETCH, run=_delete_and_pause, every=timedelta(hours=6), threads=1
)
