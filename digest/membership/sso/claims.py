"""What a provider says of a person, and how much of it can be believed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.utils.crypto import salted_hmac

from accounts.validation import clean_address
from digest.membership.sso.configuration import ENTRA_HOSTS

GOOGLE = "https://accounts.google.com"
MAX_SUBJECT = 255
MAX_LABEL = 100


@dataclass(frozen=True)
class Person:
    issuer: str
    subject: str
    # What to call this identity on a page. The person may have chosen it, so it proves nothing.
    label: str
    # Empty if the provider gave none that can be used.
    address: str
    is_address_verified: bool

    @property
    def fingerprint(self) -> str:
        """Tells this identity from others without naming it."""
        return salted_hmac("inbox-papers.identity", f"{self.issuer} {self.subject}", algorithm="sha256").hexdigest()


def read_person(issuer: str, claims: Mapping[str, Any]) -> Person:
    """The person whom checked claims describe."""
    address = _address_in(claims)
    names = (address, claims.get("preferred_username"), claims.get("name"), claims["sub"])
    label = next(name for name in names if name and isinstance(name, str))
    printable = "".join(filter(str.isprintable, label[:MAX_LABEL]))
    return Person(issuer, claims["sub"], printable, address, bool(address) and _is_verified(issuer, address, claims))


def _address_in(claims: Mapping[str, Any]) -> str:
    given = claims.get("email")
    if not isinstance(given, str):
        return ""
    try:
        address = clean_address(given)
    except ValidationError:
        return ""
    # Cleaning drops a name around an address, and folds look-alike letters. The provider vouched for neither result.
    return address if given.isascii() and address == given.lower() else ""


def _is_verified(issuer: str, address: str, claims: Mapping[str, Any]) -> bool:
    if urlsplit(issuer).hostname in (*ENTRA_HOSTS, "sts.windows.net") or "xms_edov" in claims:
        # A tenant's staff can give an account any address. This claim says that its domain is the tenant's.
        return _is_true(claims.get("xms_edov"))
    if issuer == GOOGLE and not (address.endswith("@gmail.com") or claims.get("hd")):
        # Google checked that address once, and it may have changed hands since.
        return False
    return _is_true(claims.get("email_verified"))


def _is_true(claim: object) -> bool:
    """Some providers send their booleans as text."""
    return str(claim).lower() in ("true", "1")
