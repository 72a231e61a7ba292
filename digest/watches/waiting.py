"""The catches that a reader has not been told of yet."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import compress

from django.db.models import F, Q, QuerySet

from accounts.models import Subscriber
from digest.feedback.models import Followed
from digest.papers.pinned_and_hidden import hidden_ids
from digest.recommend.never_shown import answer_any
from digest.recommend.own_papers import own_among
from digest.recommend.wish_lists import lists_of_readers
from digest.told.record import told_to
from digest.told.window import next_window, windows
from digest.watches.closest_catches import closest_first
from digest.watches.models import Catch

# Shorter than editions are kept, since they are the record of what was told.
CATCHES_WAIT_AT_MOST = timedelta(days=80)
# Papers that are asked for are not ranked, so "the best few" of them have no places to share.
BEST_FEW = 3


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
    is_asked_for = Q(watch__is_every=True) | Q(watch__kind__in=Followed.KINDS_ASKED_FOR)
    own = recent_catches(now).filter(is_asked_for, watch__subscriber__in=reader_ids)
    # Of two catches of one paper, a same-day one stands, and then a draft's, which has a sentence to show.
    rows = own.select_related("watch__topic", "watch__collection").defer("watch__vectors", "watch__authors")
    catches = list(rows.order_by("-watch__is_same_day", "-sentence", "pk"))
    told = told_to(reader_ids if catches else (), own.values("paper"))
    untold = [catch for catch in catches if catch.paper_id not in told[catch.watch.subscriber_id]]
    written = own_among([(catch.watch.subscriber_id, catch.paper_id) for catch in untold])
    untold = [catch for catch in untold if (catch.watch.subscriber_id, catch.paper_id) not in written]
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
    """Those that an earlier digest passed over, and all but the best of the rest."""
    if not catches:
        return set()
    readers = list(Subscriber.objects.filter(pk__in={catch.watch.subscriber_id for catch in catches}))
    since = {reader.pk: window.new_since for reader, window in zip(readers, windows(readers, now), strict=True)}
    new = [one for one in catches if not (start := since.get(one.watch.subscriber_id)) or one.caught_at > start]
    citing = Catch.objects.filter(pk__in=[one.pk for one in new if one.watch.kind == Followed.Kind.CITING])
    most_noticed = _by_watch(citing.order_by(F("paper__renown").desc(nulls_last=True), "-paper__upvotes", "-pk"))
    closest = closest_first(_by_watch(one for one in new if one.watch.kind == Followed.Kind.PUBMED))
    return set(catches).difference(*(own[:BEST_FEW] for own in (*most_noticed, *closest)))


def _by_watch(catches: Iterable[Catch]) -> list[list[Catch]]:
    by_watch = defaultdict(list)
    for catch in catches:
        by_watch[catch.watch_id].append(catch)
    return list(by_watch.values())


def drop_passed_over(row: Followed) -> None:
    """Delete the catches that earlier digests left out, so that asking for more does not bring months of them."""
    if last_digest := next_window(row.subscriber).new_since:
        old = row.catches.filter(caught_at__lte=last_digest)
        old.exclude(paper__in=told_to([row.subscriber_id], old.values("paper"))[row.subscriber_id]).delete()
