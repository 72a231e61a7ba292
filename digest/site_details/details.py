"""Reading and changing the site's details, and the few of them that every page and mail shows."""

import hashlib
from contextlib import suppress
from typing import NamedTuple

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.db import Error

from digest.site_details.models import Logo, SiteDetails

MAX_LOGO_BYTES = 1_000_000
LOGO_TOO_LARGE = f"A logo may be {MAX_LOGO_BYTES // 1_000_000} MB. It is shown 32 pixels high, so a small copy will do."
# By their first bytes. These are the formats that every mail program shows.
LOGO_FORMATS = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
# How long a change takes to reach a worker in another process.
SECONDS_KEPT = 10
_ONLY_ROW = 1


class Letterhead(NamedTuple):
    contact: str = ""
    # Empty if there is no logo.
    logo_version: str = ""


def current_details() -> SiteDetails:
    return SiteDetails.objects.filter(pk=_ONLY_ROW).first() or SiteDetails()


def change_details(**changes: object) -> None:
    SiteDetails.objects.update_or_create(pk=_ONLY_ROW, defaults=changes)
    cache.delete(__name__)


def letterhead() -> Letterhead:
    # The page or the alert that tells of a failed database must do without.
    with suppress(Error):
        return Letterhead(*cache.get_or_set(__name__, _read_letterhead, SECONDS_KEPT) or ())
    return Letterhead()


def _read_letterhead() -> tuple[str, str]:
    return current_details().contact, Logo.objects.values_list("version", flat=True).first() or ""


def logo_from(content: bytes) -> Logo:
    """An unsaved logo. Raises ValidationError if the bytes cannot be one."""
    if len(content) > MAX_LOGO_BYTES:
        raise ValidationError(LOGO_TOO_LARGE)
    for start, content_type in LOGO_FORMATS.items():
        if content.startswith(start):
            version = hashlib.sha256(content).hexdigest()[:12]
            return Logo(pk=_ONLY_ROW, content=content, content_type=content_type, version=version)
    raise ValidationError("This is no PNG, JPEG or GIF file. Mail programs show only those, so save the logo as one.")


def set_logo(logo: Logo | None) -> None:
    if logo:
        logo.save()
    else:
        Logo.objects.all().delete()
    cache.delete(__name__)
