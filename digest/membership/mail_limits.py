"""How much mail visitors can cause, so that no form can be used to flood a stranger."""

from datetime import timedelta

from digest.outbox.models import Delivery
from digest.plumbing.quotas import OverQuotaError, Quota, use

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
A_CLIENT = Quota("client", 30, HOUR)
# One for each kind of mail, so that a flood of sign-ups locks no reader out.
THE_SITE = Quota("site", 1_000, HOUR)
# A confirmation lasts a week, so whoever is refused here holds one that still works.
A_STRANGER = Quota("stranger-day", 5, DAY), Quota("stranger-week", 10, 7 * DAY)
A_READER = Quota("reader", 10, DAY)


class SiteBusyError(Exception):
    pass


def may_mail(address: str, kind: Delivery.Kind, is_confirmed: bool = False) -> bool:
    """Count one more mail, unless that mailbox has had enough. Raises SiteBusyError if the whole site has."""
    # Anyone can make a pending account for an address, and then ask for links to it.
    own = [(A_READER, address)] if is_confirmed else [(quota, _mailbox_of(address)) for quota in A_STRANGER]
    try:
        use((THE_SITE, kind), *own)
    except OverQuotaError as error:
        if error.quota is THE_SITE:
            raise SiteBusyError from error
        return False
    return True


def _mailbox_of(address: str) -> str:
    """Dots and a +tag make countless addresses of one mailbox."""
    name, _, domain = address.rpartition("@")
    return f"{name.partition('+')[0].replace('.', '')}@{domain.replace('googlemail.com', 'gmail.com')}"
