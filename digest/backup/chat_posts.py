"""The posts to labs' chats that the old site may have sent after the backup. None of them goes again."""

from typing import Any
from zoneinfo import ZoneInfo

from django.utils import timezone

from accounts.schedule import Schedule
from digest.outbox.models import WAITING, Delivery

_IN_DOUBT = {
    "state": Delivery.State.UNKNOWN,
    "reply": "The site was restored from a backup, and may have sent it before that.",
}


def give_up_posts(labs: Any, posts: Any) -> None:
    """Mark the posts that the old site may have sent as in doubt. `labs` and `posts` are the models as at the backup.

    A post that fell due since then is recorded with no papers.
    """
    now = timezone.now()
    posts.objects.filter(state__in=WAITING).update(**_IN_DOUBT)
    for lab in labs.objects.filter(next_post_at__lte=now):
        schedule = Schedule(lab.weekday, lab.hour, ZoneInfo(lab.timezone))
        while lab.next_post_at <= now:
            last_due_at = lab.next_post_at
            lab.next_post_at = schedule.next_due(last_due_at, last_due_at)
        lab.save(update_fields=["next_post_at"])
        posts.objects.create(lab=lab, created_at=last_due_at, **_IN_DOUBT)
