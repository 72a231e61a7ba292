"""The catches that a reader has not been told of yet."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from digest.outbox.models import NEVER_SENT
from digest.papers.pinned_and_hidden import hidden_ids
from digest.recommend.eligibility import sent_to
from digest.watches.models import Catch

# Shorter than editions are kept, since they are the record of what was told.
CATCHES_WAIT_AT_MOST = timedelta(days=80)


@dataclass
class Caught:
    # One for each paper, oldest first.
    untold: list[Catch] = field(default_factory=list)
    # Told or not. A digest's own places go to other papers.
    paper_ids: set[int] = field(default_factory=set)


def recent_catches() -> QuerySet[Catch]:
    catches = Catch.objects.filter(caught_at__gt=timezone.now() - CATCHES_WAIT_AT_MOST, paper__is_withdrawn=False)
    return catches.exclude(paper__in=hidden_ids())


def caught_for(reader_ids: Collection[int]) -> dict[int, Caught]:
    own = recent_catches().filter(watch__subscriber__in=reader_ids)
    # Of two catches of one paper, a same-day one stands, and then a draft's, which has a sentence to show.
    rows = own.select_related("watch", "alert").defer("watch__vectors")
    catches = list(rows.order_by("-watch__is_same_day", "-sentence", "pk"))
    told = sent_to(reader_ids, own.values("paper")) if catches else {}  # type: ignore[arg-type]
    for catch in catches:
        if catch.alert and catch.alert.state not in NEVER_SENT:
            told[catch.watch.subscriber_id].add(catch.paper_id)
    found: dict[int, Caught] = defaultdict(Caught)
    for catch in catches:
        reader_id = catch.watch.subscriber_id
        if catch.paper_id not in told[reader_id] and catch.paper_id not in found[reader_id].paper_ids:
            found[reader_id].untold.append(catch)
        found[reader_id].paper_ids.add(catch.paper_id)
    for caught in found.values():
        caught.untold.sort(key=lambda catch: catch.pk)
    return found
