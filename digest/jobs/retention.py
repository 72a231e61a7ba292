"""Delete what is older than RETENTION_DAYS and of no more use. Editions stay, since links in mail lead to them."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from digest.editions.models import FollowUp, Pick
from digest.feedback.interest_vectors import forget_unused_phrases
from digest.feedback.models import Follow, Vote
from digest.outbox import local_mailbox
from digest.outbox.models import LINKS, Delivery
from digest.papers.models import Mark, Paper, Popularity
from digest.plumbing.locks import lock

BATCH = 900
_USES = Pick, Vote, Follow, FollowUp, Mark


def delete_expired() -> bool:
    """One batch of each kind; True if there may be more."""
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    forget_unused_phrases()
    if not settings.RETENTION_DAYS:
        return False
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    local_mailbox.delete_before(cutoff)
    with lock("catalogue"):
        papers = _delete_some(_unwanted_papers(cutoff))
    counts = _delete_some(Popularity.objects.filter(day__lt=cutoff.date()))
    return BATCH in (papers, counts, _delete_some(_spent_links(cutoff)))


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
