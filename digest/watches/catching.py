"""Compare watches with the papers that have come since they were last checked."""

import time
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from accounts.models import Subscriber
from digest.feedback.models import Followed
from digest.papers.catalogue import LONGEST_LOOK_BACK, NO_PAPERS, last_listed_id, recent_papers, why_not_ready
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.locks import lock
from digest.plumbing.setbacks import Work, put_off_ids, putting_off_failures, without_its_words
from digest.recommend.pool_cache import NothingToPickError, current_pool
from digest.recommend.wish_lists import draft_of
from digest.watches.changed_collections import take_in_change, with_changed_collection
from digest.watches.matching import new_catches
from digest.watches.models import Catch, Watch

if TYPE_CHECKING:
    from digest.recommend.pool import SitePool

Kind = Watch.Kind
BY_MEANING = (Kind.INTEREST, Kind.TOPIC, Kind.DRAFT)
BATCH = 200
# Embedding a draft, or reading a collection, takes as long as checking so many watches.
COST_OF_A_NEW_DRAFT = 20
COST_OF_A_COLLECTION = 5
SECONDS_BEFORE_COMPOSING = 5
# A paused reader's watches go on, so that nothing is missed during a holiday.
WATCHING = (Subscriber.State.ACTIVE, Subscriber.State.PAUSED)


def check_next_watches() -> bool:
    with lock("watches", wait=False) as taken:
        if not taken:
            return False
        changed = _take_in_changes(_watched_and_changed()[:BATCH])
        return (
            _check_some(list(_watched_and_behind().order_by("pk").values_list("pk", flat=True)[:BATCH])) + changed > 0
        )


def those_with_watches_checked(readers: Sequence[Subscriber]) -> list[Subscriber]:
    """Check these readers' watches, and return the readers who are ready for their digest.

    A digest waits for its own reader's watches and for no others: after a few seconds, those who are ready go.
    """
    _take_in_changes(with_changed_collection(Followed.objects.filter(subscriber__in=readers)))
    behind = _behind(Watch.objects.filter(subscriber__in=readers)).order_by("subscriber", "pk")
    left = list(behind.values_list("pk", "subscriber"))
    deadline = time.monotonic() + SECONDS_BEFORE_COMPOSING
    while checked := _check_some([pk for pk, _ in left[:BATCH]]):
        left = left[checked:]
        waiting = {reader_id for _, reader_id in left}
        if time.monotonic() > deadline and (ready := [reader for reader in readers if reader.pk not in waiting]):
            return ready
    return list(readers)


def _take_in_changes(changed: QuerySet[Followed]) -> int:
    rows = list(changed)
    for row in rows:
        take_in_change(row)
    return len(rows)


def _watched_and_changed() -> QuerySet[Followed]:
    return with_changed_collection(Followed.objects.filter(subscriber__state__in=WATCHING))


def _watched_and_behind() -> QuerySet[Watch]:
    return _behind(Watch.objects.filter(subscriber__state__in=WATCHING))


def _behind(watches: QuerySet[Watch]) -> QuerySet[Watch]:
    # A new one is embedded at once, and not when papers come and digests wait.
    is_unembedded = Q(kind__in=BY_MEANING) & ~Q(vector_model=settings.DIGEST_MODEL)
    behind = watches.filter(Q(checked_to__lt=last_listed_id()) | is_unembedded).exclude(kind__in=Watch.KINDS_ASKED_FOR)
    return behind.exclude(pk__in=put_off_ids(Work.CHECKING))


def _check_some(ids: Sequence[int]) -> int:
    """Check the first of these watches, as many as take a few seconds.

    Returns how many; none while the papers are not ready.
    """
    if not ids:
        return 0
    # In this order, since a paper that is stored but not embedded is in no pool yet, and must not be passed over.
    last = last_listed_id()
    if why_not_ready() not in ("", NO_PAPERS):
        return 0
    rows = Watch.objects.in_bulk(ids)
    costs = accumulate(_cost_of(rows[pk]) if pk in rows else 1 for pk in ids)
    count = max(1, sum(cost <= BATCH for cost in costs))
    watches = [rows[pk] for pk in ids[:count] if pk in rows]
    catch = partial(_catch, pool=_pool_for(watches), last=last)
    putting_off_failures(Work.CHECKING, CHECKING.back_off, watches, catch)
    return count


def _cost_of(watch: Watch) -> int:
    if watch.kind == Kind.DRAFT and watch.vector_model != settings.DIGEST_MODEL:
        return COST_OF_A_NEW_DRAFT
    return COST_OF_A_COLLECTION if watch.collection_id else 1


def _pool_for(watches: Sequence[Watch]) -> "SitePool | None":
    """A pool that holds the papers that these watches have not checked; None if there is nothing to pick.

    Any such pool gives the same matches.
    """
    unchecked = recent_papers(LONGEST_LOOK_BACK).filter(pk__gt=min((watch.checked_to for watch in watches), default=0))
    try:
        return current_pool(unchecked.aggregate(first=Min("listed_on", default=timezone.now().date()))["first"])
    except NothingToPickError:
        return None


def _catch(watches: Sequence[Watch], pool: "SitePool | None", last: int) -> None:
    # An error's words may quote a draft, or an imported paper.
    with without_its_words():
        catches = [catch for catch in new_catches(watches, pool) if catch.paper_id <= last] if pool else []
        if not pool:
            for watch in watches:
                if watch.kind == Kind.DRAFT:
                    draft_of(watch)
    with transaction.atomic():
        # Some may have been removed meanwhile, or set back to be checked again.
        as_read = {(watch.pk, watch.checked_to, watch.collection_state) for watch in watches}
        rows = Watch.objects.filter(pk__in=[watch.pk for watch in watches]).select_for_update().order_by("pk")
        kept = {pk for pk, *_ in as_read.intersection(rows.values_list("pk", "checked_to", "collection_state"))}
        Watch.objects.filter(pk__in=kept).update(checked_to=last, vector_model=settings.DIGEST_MODEL)
        Catch.objects.bulk_create([catch for catch in catches if catch.watch_id in kept], ignore_conflicts=True)


CHECKING = Job(
    name=Work.CHECKING,
    queue=Queue.RANK,
    due=lambda: _watched_and_behind().exists() or _watched_and_changed().exists(),
    run=lambda _: check_next_watches(),
    items=("watch", "watches"),
)
