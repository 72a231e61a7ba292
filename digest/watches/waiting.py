"""The catches that a reader has not been told of yet."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import compress

from django.db.models import F, Q, QuerySet

from accounts.models import Subscriber
from digest.feedback.models import Followed
from digest.papers.pinned_and_hidden import hidden_ids
from digest.recommend.never_shown import answer_any
from digest.recommend.wish_lists import lists_of_readers
from digest.told.record import told_to
from digest.told.window import windows
from digest.watches.models import Catch

# Shorter than editions are kept, since they are the record of what was told.
CATCHES_WAIT_AT_MOST = timedelta(days=80)
# Citing papers are not ranked, so "the best few" of them are the most noticed.
FEW_CITING = 3


@dataclass
class Caught:
    # One for each paper, oldest first.
    untold: list[Catch] = field(default_factory=list)
    # Untold ones that the reader has ruled out since they were caught.
    unwanted: list[Catch] = field(default_factory=list)


def recent_catches(now: datetime) -> QuerySet[Catch]:
    catches = Catch.objects.filter(caught_at__gt=now - CATCHES_WAIT_AT_MOST, paper__is_withdrawn=False)
    return catches.exclude(paper__in=hidden_ids())


def caught_for(reader_ids: Collection[int], now: datetime) -> dict[int, Caught]:
    """What is waiting for each reader's next mail, if that is made at this time."""
    is_asked_for = Q(watch__is_every=True) | Q(watch__kind=Followed.Kind.CITING)
    own = recent_catches(now).filter(is_asked_for, watch__subscriber__in=reader_ids)
    # Of two catches of one paper, a same-day one stands, and then a draft's, which has a sentence to show.
    rows = own.select_related("watch__topic").defer("watch__vectors", "watch__authors")
    catches = list(rows.order_by("-watch__is_same_day", "-sentence", "pk"))
    told = told_to(reader_ids if catches else (), own.values("paper"))
    untold = [catch for catch in catches if catch.paper_id not in told[catch.watch.subscriber_id]]
    unwanted = set(ruled_out(untold))
    passed_over = _beyond_the_best_few([one for one in untold if not (one.watch.is_every or one in unwanted)], now)
    found: dict[int, Caught] = defaultdict(Caught)
    for catch in untold:
        reader_id = catch.watch.subscriber_id
        if catch in unwanted:
            found[reader_id].unwanted.append(catch)
        elif catch not in passed_over and catch.paper_id not in told[reader_id]:
            found[reader_id].untold.append(catch)
            told[reader_id].add(catch.paper_id)
    for caught in found.values():
        caught.untold.sort(key=lambda catch: catch.pk)
    return found


def ruled_out(catches: Sequence[Catch]) -> list[Catch]:
    """The catches that their reader's "Never show me", or their watch's "without", rules out as it stands now."""
    lists = lists_of_readers({catch.watch.subscriber_id for catch in catches}) if catches else {}
    unwanted = {row.pk: own.never + wish.without for own in lists.values() for row, wish in own.rows}
    return list(
        compress(catches, answer_any([(catch.paper_id, unwanted.get(catch.watch.pk, ())) for catch in catches]))
    )


def _beyond_the_best_few(catches: Sequence[Catch], now: datetime) -> set[Catch]:
    """Those that an earlier digest passed over, and all but the most noticed of the rest."""
    if not catches:
        return set()
    readers = list(Subscriber.objects.filter(pk__in={catch.watch.subscriber_id for catch in catches}))
    since = {reader.pk: window.new_since for reader, window in zip(readers, windows(readers, now), strict=True)}
    new = [one.pk for one in catches if not (start := since.get(one.watch.subscriber_id)) or one.caught_at > start]
    by_notice = F("paper__renown").desc(nulls_last=True), "-paper__upvotes", "-pk"
    by_watch = defaultdict(list)
    for catch in Catch.objects.filter(pk__in=new).order_by(*by_notice):
        by_watch[catch.watch_id].append(catch)
    return set(catches).difference(*(own[:FEW_CITING] for own in by_watch.values()))
