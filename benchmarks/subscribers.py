"""Made-up subscribers in the database. Django must be set up first."""

import random
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from accounts.models import Subscriber, Topic
from digest.editions.due import Round
from digest.feedback.models import Vote
from digest.outbox.models import WAITING, Delivery
from digest.papers.models import Paper

BATCH = 5_000
LIKES = 5
ONE_IN_WHO_LIKES = 5
TYPED_INTERESTS = 500


def address_of(number: int) -> str:
    return f"reader{number}@example.org"


def replace_subscribers(count: int) -> None:
    """Each has one to three topics, a third have typed an interest, and a fifth have liked five papers."""
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE accounts_subscriber CASCADE")
    chance = random.Random(0)
    papers = list(Paper.objects.order_by("pk"))
    topics = list(Topic.objects.filter(needs_source="").values_list("pk", flat=True))
    phrases = [" ".join(chance.choice(papers).title.split()[-3:]) for _ in range(TYPED_INTERESTS)]
    for start in range(0, count, BATCH):
        readers = [_reader(number, chance.choice(phrases)) for number in range(start, min(start + BATCH, count))]
        with transaction.atomic():
            Subscriber.objects.bulk_create(readers)
            Subscriber.topics.through.objects.bulk_create(
                Subscriber.topics.through(subscriber_id=reader.pk, topic_id=topic)
                for reader in readers
                for topic in chance.sample(topics, chance.randint(1, 3))
            )
            likers = readers[::ONE_IN_WHO_LIKES]
            Vote.objects.bulk_create(_like(one, paper) for one in likers for paper in chance.sample(papers, LIKES))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        cursor.execute("CHECKPOINT")


def make_all_due() -> None:
    Subscriber.objects.update(next_due_at=timezone.now())


def is_anything_left() -> bool:
    unsettled = Delivery.objects.filter(state__in=(*WAITING, Delivery.State.SENDING))
    return Round(timezone.now()).readers().exists() or unsettled.exists()


def _reader(number: int, phrase: str) -> Subscriber:
    return Subscriber(
        email=address_of(number),
        state=Subscriber.State.ACTIVE,
        confirmed_at=timezone.now(),
        interests=[phrase] if number % 3 == 0 else [],
        next_due_at=timezone.now() + timedelta(days=1),
    )


def _like(reader: Subscriber, paper: Paper) -> Vote:
    vote = Vote(subscriber=reader, paper=paper, liked=True)
    vote.copy_from(paper)
    return vote
