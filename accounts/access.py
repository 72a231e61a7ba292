"""The two lasting keys to an account: a signed-in browser's cookie, and the private feed's address."""

from django.db.models import F

from accounts.admission import is_admitted
from accounts.models import Subscriber
from accounts.tokens import Purpose, browser_named_in, make_revocable_token, read_revocable_token

_EPOCHS = {Purpose.BROWSER: "sign_in_epoch", Purpose.FEED: "feed_epoch"}


def key_of(reader: Subscriber, purpose: Purpose, browser: str = "") -> str:
    return make_revocable_token(purpose, reader.pk, getattr(reader, _EPOCHS[purpose]), browser)


def holder_of(key: str, purpose: Purpose) -> Subscriber | None:
    read = read_revocable_token(purpose, key)
    if read is None:
        return None
    holder = Subscriber.objects.filter(pk=read[0], **{_EPOCHS[purpose]: read[1]})
    if purpose == Purpose.BROWSER:
        holder = holder.exclude(sign_outs__browser=browser_named_in(purpose, key))
    reader = holder.first()
    return reader if reader and is_admitted(reader) else None


def was_holder_deleted(key: str, purpose: Purpose) -> bool:
    read = read_revocable_token(purpose, key)
    return read is not None and not Subscriber.objects.filter(pk=read[0]).exists()


def sign_out(key: str) -> None:
    """Sign out the browser that has this key, and no other."""
    if reader := holder_of(key, Purpose.BROWSER):
        reader.sign_outs.create(browser=browser_named_in(Purpose.BROWSER, key))


def revoke(reader: Subscriber, purpose: Purpose) -> None:
    epoch = _EPOCHS[purpose]
    Subscriber.objects.filter(pk=reader.pk).update(**{epoch: F(epoch) + 1})
    reader.refresh_from_db(fields=[epoch])
    if purpose == Purpose.BROWSER:
        reader.sign_outs.all().delete()
