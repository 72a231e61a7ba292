"""The released steps for pins and follow-ups, which are now kinds of section."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.archive import all_picks_of
from digest.editions.cards import Facts
from digest.editions.contents import offers_to
from digest.editions.mail import letter_of
from digest.editions.section_kinds.news import NEWS, Update, update_on, wording_of
from digest.editions.section_kinds.pins import PINS
from digest.editions.sections import counts_of
from digest.outbox.letters import Letter
from digest.told.models import Edition, Pick


class _NewsManager(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        news: models.QuerySet[Any] = super().get_queryset().filter(reason=NEWS.reason)
        return news.annotate(kind=models.F("reference"))  # type: ignore[no-any-return]


class FollowUp(Pick):
    objects = _NewsManager()

    class Meta:
        app_label = "compat"
        proxy = True


def add_pins(readers: Sequence[Subscriber], picks: Mapping[int, list[Pick]]) -> None:
    for reader_id, pins in offers_to(readers, timezone.now(), [PINS]).items():
        own = picks[reader_id]
        for pin in pins:
            place = next((place for place, pick in enumerate(own) if pick.paper_id == pin.paper_id), len(own))
            pin.position = place + 1
            own[place : place + 1] = [pin]


def follow_ups_for(readers: Sequence[Subscriber]) -> dict[int, list[Pick]]:
    return offers_to(readers, timezone.now(), [NEWS])


def update_of(follow_up: Pick) -> Update:
    return update_on(follow_up.paper, follow_up.reference)


def updates_in(editions: Iterable[Edition]) -> dict[int, list[Update]]:
    news = {one.pk: [pick for pick in all_picks_of(one) if pick.reason == NEWS.reason] for one in editions}
    return defaultdict(list, {pk: list(map(update_of, own)) for pk, own in news.items() if own})


def write_digest(
    reader: Subscriber,
    edition: Edition,
    picks: Sequence[Pick],
    facts: Mapping[int, Facts],
    updates: Sequence[Update] = (),
) -> Letter:
    news = [Pick(reason=NEWS.reason, position=0) for _ in updates]
    for pick, update in zip(news, updates, strict=True):
        pick.wording = wording_of(update)
    return letter_of(reader, edition, [*picks, *news], facts, counts_of(edition))
