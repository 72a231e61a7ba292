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
    # Those of the untold ones and of same-day mail. A digest's own places go to other papers.
    paper_ids: set[int] = field(default_factory=set)


def recent_catches() -> QuerySet[Catch]:
    catches = Catch.objects.filter(caught_at__gt=timezone.now() - CATCHES_WAIT_AT_MOST, paper__is_withdrawn=False)
    return catches.exclude(paper__in=hidden_ids())


def caught_for(reader_ids: Collection[int]) -> dict[int, Caught]:
    last_served = "watch__subscriber__last_served_at"
    is_new = Q(**{last_served: None}) | Q(caught_at__gt=F(last_served))
    is_asked_for = Q(watch__is_every=True) | (Q(watch__kind=Followed.Kind.CITING) & is_new)
    own = recent_catches().filter(is_asked_for, watch__subscriber__in=reader_ids)
    # Of two catches of one paper, a same-day one stands, and then a draft's, which has a sentence to show.
    rows = own.select_related("watch__topic").defer("watch__vectors", "watch__authors")
    catches = list(rows.order_by("-watch__is_same_day", "-sentence", "pk"))
    told = sent_to(reader_ids, own.values("paper")) if catches else defaultdict(set)  # type: ignore[arg-type]
    found: dict[int, Caught] = defaultdict(Caught)
    alerted = recent_catches().filter(alert__subscriber__in=reader_ids).exclude(alert__state__in=NEVER_SENT)
    for reader_id, paper_id in alerted.values_list("alert__subscriber", "paper"):
        found[reader_id].paper_ids.add(paper_id)
        told[reader_id].add(paper_id)
    untold = [catch for catch in catches if catch.paper_id not in told[catch.row.subscriber_id]]
    unwanted = set(ruled_out(untold))
    passed_over = _beyond_the_best_few([catch for catch in untold if not (catch.row.is_every or catch in unwanted)])
    for catch in untold:
        caught = found[catch.row.subscriber_id]
        if catch in unwanted:
            caught.unwanted.append(catch)
        elif catch not in passed_over and catch.paper_id not in caught.paper_ids:
            caught.untold.append(catch)
            caught.paper_ids.add(catch.paper_id)
    for caught in found.values():
        caught.untold.sort(key=lambda catch: catch.pk)
    return found


def ruled_out(catches: Sequence[Catch]) -> list[Catch]:
    """The catches that their reader's "Never show me", or their watch's "without", rules out as it stands now."""
    lists = lists_of_readers({catch.row.subscriber_id for catch in catches}) if catches else {}
    unwanted = {row.pk: own.never + wish.without for own in lists.values() for row, wish in own.rows}
    return list(compress(catches, answer_any([(catch.paper_id, unwanted.get(catch.row.pk, ())) for catch in catches])))


def _beyond_the_best_few(catches: Sequence[Catch]) -> set[Catch]:
    by_notice = F("paper__renown").desc(nulls_last=True), "-paper__upvotes", "-pk"
    by_watch = defaultdict(list)
    for catch in Catch.objects.filter(pk__in=[catch.pk for catch in catches]).order_by(*by_notice):
        by_watch[catch.watch_id].append(catch)
    return {catch for own in by_watch.values() for catch in own[FEW_CITING:]}
