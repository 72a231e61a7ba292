"""The two lasting keys to an account: a signed-in browser's cookie, and the private feed's address."""

from django.db.models import F

from accounts.models import Subscriber
from accounts.tokens import Purpose, make_revocable_token, read_revocable_token

_EPOCHS = {Purpose.BROWSER: "sign_in_epoch", Purpose.FEED: "feed_epoch"}


def key_of(reader: Subscriber, purpose: Purpose) -> str:
    return make_revocable_token(purpose, reader.pk, getattr(reader, _EPOCHS[purpose]))


def holder_of(key: str, purpose: Purpose) -> Subscriber | None:
    read = read_revocable_token(purpose, key)
    return Subscriber.objects.filter(pk=read[0], **{_EPOCHS[purpose]: read[1]}).first() if read else None


def revoke(reader: Subscriber, purpose: Purpose) -> None:
    epoch = _EPOCHS[purpose]
    Subscriber.objects.filter(pk=reader.pk).update(**{epoch: F(epoch) + 1})
    reader.refresh_from_db(fields=[epoch])
