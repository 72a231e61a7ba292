"""Addresses that asked to be forgotten, kept only as hashes keyed with the site's secret."""

from collections.abc import Iterable

from django.utils.crypto import salted_hmac

from accounts.models import ErasedAddress


def remember_erased(address: str) -> None:
    ErasedAddress.objects.get_or_create(keyed_hash=_keyed_hash(address))


def welcome_back(address: str) -> None:
    """Take the address off the list of erased ones, since its owner has confirmed it again."""
    ErasedAddress.objects.filter(keyed_hash=_keyed_hash(address)).delete()


def erased_among(addresses: Iterable[str]) -> set[str]:
    by_hash = {_keyed_hash(address): address for address in addresses}
    return {by_hash[key] for key in ErasedAddress.objects.in_bulk(by_hash)}


def _keyed_hash(address: str) -> str:
    return salted_hmac("inbox-papers.erased", address, algorithm="sha256").hexdigest()
