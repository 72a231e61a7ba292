from digest.outbox.letters import Letter
from digest.outbox.models import Delivery
from digest.outbox.sender import one_by_one
from tests.support.factories import make_delivery, make_reader

WRITERS = dict.fromkeys(Delivery.Kind, one_by_one(lambda delivery: Letter(delivery.kind, "Text", "<p>HTML</p>")))


def queue_for(names):
    return [make_delivery(make_reader(f"{name}@example.org")) for name in names]


def states():
    return list(Delivery.objects.order_by("pk").values_list("state", flat=True))
