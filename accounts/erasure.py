"""Deleted addresses whose owners want no mail, kept only as hashes keyed with the site's secret."""

from collections.abc import Iterable
from enum import StrEnum

from django.utils.crypto import salted_hmac

from accounts.models import ErasedAddress


class Cause(StrEnum):
    """Why an address is kept out. The values salt the hashes, so they must not change."""

    UNSUBSCRIBED = "inbox-papers.unsubscribed"
    OWN_DELETION = "inbox-papers.erased"


def remember_erased(address: str, cause: Cause = Cause.OWN_DELETION) -> None:
    ErasedAddress.objects.get_or_create(keyed_hash=_keyed_hash(address, cause))


def welcome_back(address: str) -> None:
    """Take the address off the list of erased ones, since its owner has confirmed it again."""
    ErasedAddress.objects.filter(keyed_hash__in=[_keyed_hash(address, cause) for cause in Cause]).delete()


def erased_among(addresses: Iterable[str]) -> set[str]:
    return set(why_erased(addresses))


def why_erased(addresses: Iterable[str]) -> dict[str, Cause]:
    by_hash = {_keyed_hash(address, cause): (address, cause) for address in addresses for cause in Cause}
    return dict(by_hash[key] for key in ErasedAddress.objects.in_bulk(by_hash))


def _keyed_hash(address: str, cause: Cause) -> str:
    return salted_hmac(cause.value, address, algorithm="sha256").hexdigest()
