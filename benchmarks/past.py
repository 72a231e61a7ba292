"""Made-up months of a site's life: when readers came and left, their weekly mail, and their votes."""

import random
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.outbox.models import Delivery, Report
from digest.papers.models import Paper
from digest.plumbing.bulk_inserts import insert_like
from digest.told.models import Edition, Pick

OUTCOMES = {"sent": 985, "failed": 10, "cancelled": 5}
ONE_IN_WHO_LEFT = 20
ONE_IN_WHO_COMPLAINS = 2_000
PICKS = 10


@transaction.atomic
def add_weeks(weeks: int, votes: int, with_picks: bool = False) -> None:
    """Every subscriber has had one digest a week, most of them on one weekday."""
    chance = random.Random(0)
    now = timezone.now()
    readers = list(Subscriber.objects.order_by("pk").values_list("pk", flat=True))
    _date_readers(readers, weeks, chance, now)
    digest = Delivery(kind=Delivery.Kind.DIGEST, attempts=1, reply="250 2.0.0 Ok: queued as 4XyZ")
    columns = ["subscriber_id", "state", "uid", "created_at", "not_before", "expires_at", "attempted_at", "sent_at"]
    insert_like(digest, columns, _deliveries(readers, weeks, chance, now))
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT subscriber_id, id, created_at, rank() OVER (PARTITION BY subscriber_id ORDER BY id)
            FROM outbox_delivery ORDER BY id"""
        )
        insert_like(Edition(), ["subscriber_id", "delivery_id", "created_at", "sequence"], cursor.fetchall())
    Subscriber.objects.update(last_sequence=weeks)
    ids = Delivery.objects.values_list("pk", flat=True)
    complained = Delivery.objects.in_bulk(range(min(ids.order_by("pk")[:1]), ids.latest("pk"), ONE_IN_WHO_COMPLAINS))
    Report.objects.bulk_create(
        Report(delivery=one, kind=Report.Kind.COMPLAINT, received_at=one.created_at) for one in complained.values()
    )
    papers = list(Paper.objects.values_list("pk", flat=True))
    _add_votes(readers, papers, votes, weeks, chance)
    if with_picks:
        Pick.objects.bulk_create(
            Pick(edition_id=edition, delivery_id=delivery, paper_id=paper, position=place, reason="trending")
            for edition, delivery in Edition.objects.values_list("pk", "delivery")
            for place, paper in enumerate(chance.sample(papers, PICKS), 1)
        )


def _date_readers(readers: list[int], weeks: int, chance: random.Random, now: datetime) -> None:
    days = 7 * weeks
    for age in range(days):
        own = readers[age::days]
        at = now - timedelta(days=age)
        Subscriber.objects.filter(pk__in=own).update(created_at=at, confirmed_at=at, consent=Subscriber.Consent.MAIL)
        state = chance.choice([Subscriber.State.UNSUBSCRIBED] * 3 + [Subscriber.State.BOUNCED])
        left_at = now - timedelta(days=chance.uniform(0, age))
        Subscriber.objects.filter(pk__in=own[::ONE_IN_WHO_LEFT]).update(state=state, left_at=left_at)


def _deliveries(readers: list[int], weeks: int, chance: random.Random, now: datetime) -> Iterator[tuple[Any, ...]]:
    for week in reversed(range(weeks)):
        days = [connection.ops.adapt_datetimefield_value(now - timedelta(weeks=week, days=age)) for age in range(7)]
        states = chance.choices(list(OUTCOMES), list(OUTCOMES.values()), k=len(readers))
        for reader, state in zip(readers, states, strict=True):
            # Today is the busiest day, since it is the one that the page counts itself.
            at = days[reader % 7 if reader % 4 == 0 else 0]
            uid = uuid.UUID(int=chance.getrandbits(128)).hex
            yield reader, state, uid, at, at, at, at, at


def _add_votes(readers: list[int], papers: list[int], count: int, weeks: int, chance: random.Random) -> None:
    texts = list(Paper.objects.filter(pk__in=chance.sample(papers, min(len(papers), 900))))
    now = timezone.now()
    for start in range(0, count, 5_000):
        votes = []
        for _ in range(min(5_000, count - start)):
            vote = Vote(subscriber_id=chance.choice(readers), paper=chance.choice(texts), liked=chance.random() < 0.8)
            vote.created_at = now - timedelta(weeks=chance.uniform(0, weeks))
            assert vote.paper
            vote.copy_from(vote.paper)
            votes.append(vote)
        Vote.objects.bulk_create(votes, ignore_conflicts=True)
