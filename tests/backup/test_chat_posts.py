from datetime import timedelta

from django.utils import timezone

from digest.backup.chat_posts import give_up_posts
from digest.labs.models import Lab, Post


def test_what_waited_or_fell_due_is_in_doubt_and_the_schedule_goes_on(db, clock):
    nine = timezone.now().replace(hour=9)
    overdue, ahead, without_chat = (
        Lab.objects.create(weekday=None, next_post_at=due)
        for due in (nine - timedelta(days=3), nine + timedelta(days=1), None)
    )
    for state in ("queued", "deferred", "sent", "failed"):
        Post.objects.create(lab=ahead, state=state, paper_ids=[1])
    give_up_posts(Lab, Post)
    assert list(ahead.posts.order_by("pk").values_list("state", flat=True)) == ["unknown", "unknown", "sent", "failed"]
    assert list(overdue.posts.values_list("state", "created_at")) == [("unknown", nine)]
    assert not without_chat.posts.exists()
    assert set(Lab.objects.values_list("next_post_at", flat=True)) == {nine + timedelta(days=1), None}
