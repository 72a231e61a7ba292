from datetime import timedelta

from django.utils import timezone

from digest.backup.chat_posts import give_up_posts
from digest.labs.models import Lab, Post
from digest.labs.posting import PICKING_FOR_CHATS, POSTING, set_up_chat
from digest.outbox import pausing
from tests.support.factories import make_paper


def test_what_waited_or_fell_due_is_in_doubt_and_the_schedule_goes_on(db, clock):
    nine = timezone.now().replace(hour=9)
    overdue, ahead, without_chat = (
        Lab.objects.create(weekday=None, next_post_at=due)
        for due in (nine - timedelta(days=3), nine + timedelta(days=1), None)
    )
    for state in ("queued", "deferred", "sent", "failed"):
        Post.objects.create(lab=ahead, state=state)
    give_up_posts(Lab, Post)
    assert list(ahead.posts.order_by("pk").values_list("state", flat=True)) == ["unknown", "unknown", "sent", "failed"]
    assert list(overdue.posts.values_list("state", "created_at")) == [("unknown", nine)]
    assert not without_chat.posts.exists()
    assert set(Lab.objects.values_list("next_post_at", flat=True)) == {nine + timedelta(days=1), None}


def test_the_next_post_waits_for_the_operator_and_repeats_no_paper(db, clock, settings, source_server):
    settings.CHAT_HOSTS = [source_server.url.removeprefix("http://")]
    source_server.script("ok")
    make_paper("2603.00001", "Old knots")
    lab = Lab.objects.create(weekday=None)
    set_up_chat(lab, ["knots"], lab.schedule, f"{source_server.url}/hooks/any")
    give_up_posts(Lab, Post)
    pausing.pause_until_resumed()
    clock.shift(timedelta(days=1))
    make_paper("2603.00002", "New knots")
    PICKING_FOR_CHATS.take_turn()
    POSTING.take_turn()
    assert source_server.requests == []
    pausing.resume()
    POSTING.take_turn()
    [post] = source_server.requests
    assert (b"Old knots" in post.body, b"New knots" in post.body) == (False, True)
