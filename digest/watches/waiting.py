"""The catches that a reader has not been told of yet."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import compress

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from digest.feedback.models import Followed
from digest.outbox.models import NEVER_SENT
from digest.papers.pinned_and_hidden import hidden_ids
from digest.recommend.eligibility import sent_to
from digest.recommend.never_shown import answer_any
from digest.recommend.wish_lists import lists_of_readers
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
    # Told or not. A digest's own places go to other papers.
    paper_ids: set[int] = field(default_factory=set)


def recent_catches() -> QuerySet[Catch]:
    catches = Catch.objects.filter(caught_at__gt=timezone.now() - CATCHES_WAIT_AT_MOST, paper__is_withdrawn=False)
    return catches.exclude(paper__in=hidden_ids())


def caught_for(reader_ids: Collection[int]) -> dict[int, Caught]:
    is_since_last_digest = Q(watch__subscriber__last_served_at=None) | Q(
        caught_at__gt=F("watch__subscriber__last_served_at")
    )
    is_asked_for = Q(watch__is_every=True) | (Q(watch__kind=Followed.Kind.CITING) & is_since_last_digest)
    own = recent_catches().filter(is_asked_for, watch__subscriber__in=reader_ids)
    # Of two catches of one paper, a same-day one stands, and then a draft's, which has a sentence to show.
    rows = own.select_related("watch__topic", "alert").defer("watch__vectors", "watch__authors")
    catches = list(rows.order_by("-watch__is_same_day", "-sentence", "pk"))
    told = sent_to(reader_ids, own.values("paper")) if catches else {}  # type: ignore[arg-type]
    for catch in catches:
        if catch.alert and catch.alert.state not in NEVER_SENT:
            told[catch.watch.subscriber_id].add(catch.paper_id)
    found: dict[int, Caught] = defaultdict(Caught)
    untold = [catch for catch in catches if catch.paper_id not in told[catch.watch.subscriber_id]]
    untold_ids = {catch.pk for catch in untold}
    unwanted = set(ruled_out(untold))
    passed_over = _beyond_the_best_few([catch for catch in untold if not (catch.watch.is_every or catch in unwanted)])
    for catch in catches:
        caught = found[catch.watch.subscriber_id]
        if catch in unwanted:
            caught.unwanted.append(catch)
        elif catch not in passed_over:
            if catch.pk in untold_ids and catch.paper_id not in caught.paper_ids:
                caught.untold.append(catch)
            caught.paper_ids.add(catch.paper_id)
    for caught in found.values():
        caught.untold.sort(key=lambda catch: catch.pk)
    return found


def ruled_out(catches: Sequence[Catch]) -> list[Catch]:
    """The catches that their reader's "Never show me", or their watch's "without", rules out as it stands now."""
    lists = lists_of_readers({catch.watch.subscriber_id for catch in catches}) if catches else {}
    unwanted = {row.pk: own.never + wish.without for own in lists.values() for row, wish in own.rows}
    return list(
        compress(catches, answer_any([(catch.paper_id, unwanted.get(catch.watch_id, ())) for catch in catches]))
    )


def _beyond_the_best_few(catches: Sequence[Catch]) -> set[Catch]:
    by_notice = F("paper__renown").desc(nulls_last=True), "-paper__upvotes", "-pk"
    by_watch = defaultdict(list)
    for catch in Catch.objects.filter(pk__in=[catch.pk for catch in catches]).order_by(*by_notice):
        by_watch[catch.watch_id].append(catch)
    return {catch for own in by_watch.values() for catch in own[FEW_CITING:]}
