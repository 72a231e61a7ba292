"""Make the editions that are due, a batch of readers at a time."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import end_due_pauses
from digest.editions.due import Round
from digest.editions.models import Edition, Pick
from digest.locks import lock
from digest.outbox.models import Delivery
from digest.papers.catalogue import why_not_ready
from digest.papers.embedding import site_encoder

BATCH = 2_000
# A digest that could not be sent for this long is given up, and its papers go back to the next one.
SHELF_LIFE = {Subscriber.Frequency.DAILY: timedelta(hours=20), Subscriber.Frequency.WEEKLY: timedelta(days=4)}


@dataclass
class Composed:
    queued: int = 0
    empty: int = 0
    waiting_because: str = ""

    @property
    def total(self) -> int:
        return self.queued + self.empty

    def __str__(self) -> str:
        if not self.total:
            return "waiting" if self.waiting_because else "nobody is due"
        return f"{self.queued:,} composed" + (f", {self.empty:,} with nothing new to say" if self.empty else "")


def compose_all(everyone: bool = False) -> Composed:
    result = Composed()
    while (batch := compose_next(everyone)).total:
        result.queued += batch.queued
        result.empty += batch.empty
    result.waiting_because = batch.waiting_because
    return result


def compose_next(everyone: bool = False) -> Composed:
    end_due_pauses()
    if not Round(timezone.now(), everyone).readers().exists():
        return Composed()
    with lock("compose"):
        if reason := why_not_ready():
            return Composed(waiting_because=reason)
        site_encoder()
        from digest.editions.picking import pick_for  # It imports torch, which most processes never need.

        this_round = Round(timezone.now(), everyone)
        readers = list(this_round.readers().order_by("pk")[:BATCH])
        picks = pick_for(readers, [this_round.first_day(reader) for reader in readers]) if readers else {}
        return _store(this_round, readers, picks)


@transaction.atomic
def _store(this_round: Round, ranked: list[Subscriber], picks: dict[int, list[Pick]]) -> Composed:
    """Ranking ran outside any transaction, so only readers who are still due, for that same edition, get it."""
    sequences = {reader.pk: reader.last_sequence for reader in ranked}
    still_due = this_round.readers().filter(pk__in=sequences).select_for_update().order_by("pk")
    readers = [reader for reader in still_due if reader.last_sequence == sequences[reader.pk]]
    editions = []
    for reader in readers:
        edition = Edition(subscriber=reader, sequence=reader.last_sequence + 1, is_welcome=bool(reader.welcome_due_at))
        # Someone who has just confirmed hears from us even if nothing matches yet.
        if picks[reader.pk] or edition.is_welcome:
            expires_at = this_round.now + SHELF_LIFE[Subscriber.Frequency(reader.frequency)]
            edition.delivery = Delivery(subscriber=reader, kind=Delivery.Kind.DIGEST, expires_at=expires_at)
        for pick in picks[reader.pk]:
            pick.edition = edition
        this_round.mark_served(reader)
        editions.append(edition)
    deliveries = Delivery.objects.bulk_create([edition.delivery for edition in editions if edition.delivery])
    Edition.objects.bulk_create(editions)
    Pick.objects.bulk_create([pick for reader in readers for pick in picks[reader.pk]])
    # An upsert of locked rows: bulk_update would spend seconds building a CASE for each reader.
    Subscriber.objects.bulk_create(
        readers,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["last_sequence", "last_served_at", "next_due_at", "welcome_due_at"],
    )
    return Composed(queued=len(deliveries), empty=len(editions) - len(deliveries))
