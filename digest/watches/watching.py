"""A watch's catches, and the switches for same-day mail."""

from django.db import transaction
from django.db.models import QuerySet

from digest.feedback.models import Followed
from digest.papers.pinned_and_hidden import hidden_ids
from digest.told.remaking import remake_waiting_mail
from digest.watches.models import Catch, Watch


def catches_of(watch: Followed) -> QuerySet[Catch]:
    """The watch's catches, newest first, without those of hidden papers."""
    return watch.catches.exclude(paper__in=hidden_ids()).select_related("paper").order_by("-pk")


@transaction.atomic
def stop_same_day_mail(reader_id: int) -> None:
    if Watch.objects.filter(subscriber_id=reader_id, is_same_day=True).update(is_same_day=False):
        remake_waiting_mail(reader_id)


def has_same_day_mail(reader_id: int) -> bool:
    return Watch.objects.filter(subscriber_id=reader_id, is_same_day=True).exists()


@transaction.atomic
def set_same_day(watch: Watch, is_same_day: bool) -> None:
    watch.is_same_day = is_same_day
    if Watch.objects.filter(pk=watch.pk, is_same_day=not is_same_day).update(is_same_day=is_same_day):
        remake_waiting_mail(watch.subscriber_id)
