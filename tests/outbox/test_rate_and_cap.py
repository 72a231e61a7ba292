from datetime import timedelta

from digest.outbox import rate_and_cap, sender
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from tests.support import NOW
from tests.support.factories import make_delivery
from tests.support.outbox import WRITERS, queue_for


def test_the_cap_holds_for_any_24_hours_and_keeps_room_for_links(db, clock, settings, smtp):
    settings.DAILY_CAP, queue = 20, queue_for(range(25))
    assert drain(WRITERS) == {"sent": 19}
    assert rate_and_cap.describe_cap().startswith("6 waiting for the DAILY_CAP of 20")
    clock.shift(timedelta(hours=23))
    for delivery in queue[:2]:
        make_delivery(delivery.subscriber, Delivery.Kind.SIGN_IN)
    assert drain(WRITERS) == {"sent": 1}
    clock.shift(timedelta(hours=1))
    assert (drain(WRITERS), rate_and_cap.describe_cap()) == ({"sent": 7}, "")


def test_a_new_cap_counts_what_went_before_it(queue, settings, smtp):
    drain(WRITERS)
    settings.DAILY_CAP = 4
    queue_for("def")
    assert drain(WRITERS) == {"sent": 1}


def test_turns_are_evenly_spaced_and_a_link_takes_the_next(queue, settings, smtp, clock, monkeypatch):
    def sleep(seconds):
        if not Delivery.objects.filter(kind="sign-in").exists():
            make_delivery(queue[0].subscriber, Delivery.Kind.SIGN_IN)
        clock.shift(seconds)

    settings.SEND_RATE = 6
    monkeypatch.setattr(sender.time, "sleep", sleep)
    drain(WRITERS)
    turns = Delivery.objects.order_by("attempted_at").values_list("kind", "attempted_at")
    assert [(kind, round((at - NOW).total_seconds(), 3)) for kind, at in turns] == [
        *(("digest", 0), ("sign-in", 10), ("digest", 20), ("digest", 30))
    ]
