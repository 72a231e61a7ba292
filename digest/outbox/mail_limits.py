"""How much mail visitors can cause, so that no form can be used to flood a stranger."""

from datetime import timedelta

from django.utils import timezone

from accounts.models import Subscriber
from digest.outbox.models import Delivery
from digest.plumbing.quotas import OverQuotaError, Quota, is_used_up, use

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
A_CLIENT = Quota("client", 30, HOUR)
# One for each kind of mail, so that a flood of sign-ups locks no reader out.
THE_SITE = Quota("site", 1_000, HOUR)
A_STRANGER = Quota("stranger-day", 5, DAY), Quota("stranger-week", 10, 7 * DAY)
A_READER = Quota("reader", 10, DAY)
TIME_TO_OPEN = timedelta(minutes=15)


class SiteBusyError(Exception):
    pass


def may_mail(address: str, kind: Delivery.Kind, is_confirmed: bool = False) -> bool:
    """Count one more mail, unless that mailbox has had enough. Raises SiteBusyError if the whole site has."""
    # Anyone can make a pending account for an address, and then ask for links to it.
    own = [(A_READER, address)] if is_confirmed else [(quota, _mailbox_of(address)) for quota in A_STRANGER]
    if any(is_used_up(*one) for one in own) and _is_reader_without_a_link(address, kind):
        own = []
    try:
        use((THE_SITE, kind), *own)
    except OverQuotaError as error:
        if error.quota is THE_SITE:
            raise SiteBusyError from error
        return False
    return True


def _is_reader_without_a_link(address: str, kind: Delivery.Kind) -> bool:
    """Whether the address is a reader's who has no usable link of this kind.

    Past the limit a reader gets one link at a time, so that nobody can lock them out by using the limit up.
    """
    mail = Delivery.objects.filter(subscriber__email=address, kind=kind, expires_at__gt=timezone.now() + TIME_TO_OPEN)
    is_reader = Subscriber.objects.filter(email=address).exclude(confirmed_at=None).exists()
    has_link = mail.filter(link__used_at=None, confirmation__used_at=None).exists()
    # A link for a new address goes to someone else's mailbox.
    return is_reader and not has_link and kind != Delivery.Kind.NEW_ADDRESS


def _mailbox_of(address: str) -> str:
    """The address without dots or a +tag in its name, since those make countless addresses of one mailbox."""
    name, _, domain = address.rpartition("@")
    return f"{name.partition('+')[0].replace('.', '')}@{domain.replace('googlemail.com', 'gmail.com')}"
