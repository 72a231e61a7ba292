"""A watch's catches, and the switches for same-day mail."""

from django.db.models import QuerySet

from digest.feedback.models import Followed
from digest.papers.pinned_and_hidden import hidden_ids
from digest.watches.models import Catch, Watch


def catches_of(watch: Followed) -> QuerySet[Catch]:
    """The watch's catches, newest first, without those of hidden papers."""
    return watch.catches.exclude(paper__in=hidden_ids()).select_related("paper").order_by("-pk")


def stop_same_day_mail(reader_id: int) -> None:
    Watch.objects.filter(subscriber_id=reader_id).update(is_same_day=False)


def has_same_day_mail(reader_id: int) -> bool:
    return Watch.objects.filter(subscriber_id=reader_id, is_same_day=True).exists()


def set_same_day(watch: Watch, is_same_day: bool) -> None:
    watch.is_same_day = is_same_day
    Watch.objects.filter(pk=watch.pk).update(is_same_day=is_same_day)
