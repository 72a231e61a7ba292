"""Compare watches with the papers that have come since, and with last month's for someone who sets one up."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from accounts.models import Subscriber
from digest.errors import OperatorError
from digest.papers import word_index
from digest.papers.authors import papers_bearing
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers, unembedded, why_not_ready
from digest.papers.embedding import process_encoder
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search import Query
from digest.papers.summaries import sentences_of
from digest.plumbing.setbacks import NOT_THE_ITEMS, Work, put_off, put_off_ids
from digest.ranking.drafts import closest_sentence
from digest.recommend.pool_cache import NothingToPickError, can_recommend, current_pool
from digest.recommend.watched import close_to_draft, matching_interest, month_pool
from digest.sources.remarks import is_front_matter
from digest.watches.models import Catch, Watch

if TYPE_CHECKING:
    from digest.recommend.pool import Pool

Kind = Watch.Kind
BATCH = 200
# A paused reader's watches go on, so that nothing is missed during a holiday.
WATCHING = (Subscriber.State.ACTIVE, Subscriber.State.PAUSED)

log = logging.getLogger(__name__)


def check_next_watches() -> bool:
    watches = list(_behind(Watch.objects.filter(subscriber__state__in=WATCHING)).order_by("pk")[:BATCH])
    if not watches or why_not_ready():
        return False
    _check(watches)
    return True


def check_watches_of(readers: Sequence[Subscriber]) -> None:
    """Before their digests are composed."""
    if (watches := list(_behind(Watch.objects.filter(subscriber__in=readers)))) and not why_not_ready():
        _check(watches)


def last_month(watch: Watch) -> list[Paper] | None:
    """What it would have caught in the last four weeks; None if that cannot be told."""
    if watch.kind == Kind.CITING or (watch.kind in (Kind.INTEREST, Kind.DRAFT) and not can_recommend()):
        return None
    return _matches(watch, lambda: month_pool(watch.text, watch.kind == Kind.DRAFT), after=0)


def sentence_for(watch: Watch, paper: Paper) -> str:
    is_draft = watch.kind == Kind.DRAFT
    return closest_sentence(watch.text, sentences_of(paper.abstract), process_encoder()) if is_draft else ""


def _behind(watches: QuerySet[Watch]) -> QuerySet[Watch]:
    behind = watches.filter(checked_to__lt=_last_paper_id()).exclude(kind=Kind.CITING)
    return behind.exclude(pk__in=put_off_ids(Work.CHECKING))


def _last_paper_id() -> int:
    return int(Paper.objects.aggregate(last=Max("pk", default=0))["last"])


def _check(watches: Sequence[Watch]) -> None:
    # A paper that is stored but not embedded is in no pool yet, and must not be passed over.
    last = _last_paper_id()
    if unembedded(recent_papers(LONGEST_LOOK_BACK)).exists():
        return
    unchecked = recent_papers(LONGEST_LOOK_BACK).filter(pk__gt=min(watch.checked_to for watch in watches))
    first_day = unchecked.aggregate(first=Min("listed_on", default=timezone.now().date()))["first"]
    pool = cache(lambda: current_pool(first_day))
    for watch in watches:
        try:
            papers = [paper for paper in _matches(watch, pool, watch.checked_to) if paper.pk <= last]
            catches = [Catch(watch=watch, paper=paper, sentence=sentence_for(watch, paper)) for paper in papers]
        except NOT_THE_ITEMS:
            raise
        except Exception as error:  # Its words may quote a draft, so only its kind is told.
            kind = type(error).__name__
            log.error("Watch %s could not be checked: %s", watch.pk, kind)
            put_off(Work.CHECKING, watch.pk, OperatorError(kind))
            continue
        with transaction.atomic():
            # It may have been removed meanwhile.
            if Watch.objects.filter(pk=watch.pk).update(checked_to=last):
                Catch.objects.bulk_create(catches, ignore_conflicts=True)


def _matches(watch: Watch, pool: Callable[[], "Pool"], after: int) -> list[Paper]:
    if watch.kind == Kind.SEARCH:
        ids = word_index.with_all(Query(watch.text).phrases, word_index.MOST_READ)
    elif watch.kind == Kind.AUTHOR:
        ids = [paper.pk for paper in papers_bearing(watch.text)]
    else:
        try:
            ids = (close_to_draft if watch.kind == Kind.DRAFT else matching_interest)(pool(), watch.text)
        except NothingToPickError:
            ids = []
    recent = shown_papers().filter(listed_on__gte=timezone.now().date() - LONGEST_LOOK_BACK, is_withdrawn=False)
    papers = recent.defer("vector").in_bulk([pk for pk in ids if pk > after])
    return [papers[pk] for pk in ids if pk in papers and not is_front_matter(papers[pk].title, papers[pk].key)]
