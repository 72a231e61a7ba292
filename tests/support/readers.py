from accounts.access import key_of
from accounts.models import Subscriber
from accounts.tokens import Purpose


def sign_in(client, reader):
    client.cookies["reader"] = key_of(reader, Purpose.BROWSER)
    return client


def states():
    return dict(Subscriber.objects.values_list("email", "state"))
