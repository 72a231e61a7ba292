"""One reading of addresses, interests and time zones for the form, the admin and imports."""

import re
from collections.abc import Iterable
from functools import cache
from zoneinfo import available_timezones

import email_validator
from django.core.exceptions import ValidationError

from accounts.addresses import read_entries

MAX_ADDRESS = 254
MAX_NAME = 200
MAX_INTERESTS = 20
MAX_MUTES = 100
MAX_INTEREST_LENGTH = 1_000
MAX_MUTE_LENGTH = 300
# A whole box of them, with what parts them.
MAX_TYPED_INTERESTS = MAX_INTERESTS * (MAX_INTEREST_LENGTH + 2)
MAX_TYPED_MUTES = MAX_MUTES * (MAX_MUTE_LENGTH + 2)


def clean_address(text: str) -> str:
    """The address in lower case and ASCII, so that one mailbox is one subscriber and any relay can carry its mail."""
    if len(text) > MAX_ADDRESS:
        raise ValidationError(f"An address may have {MAX_ADDRESS} characters at most.")
    entries = read_entries(text)
    if len(entries) != 1 or len(entries[0].address.split()) > 1:
        raise ValidationError("That is not one address, such as ada@example.org.")
    try:
        address = email_validator.validate_email(
            entries[0].address, check_deliverability=False, test_environment=True, allow_smtputf8=False
        )
    except email_validator.EmailNotValidError as error:
        raise ValidationError(str(error)) from error
    # Mail libraries decode =?...?= even in an address, which would send the mail to someone else.
    if "=?" in address.local_part:
        raise ValidationError("An address may not contain =?.")
    return str(address.ascii_email).lower()


def clean_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def clean_interests(phrases: Iterable[str]) -> list[str]:
    return _clean_phrases(phrases, MAX_INTERESTS, MAX_INTEREST_LENGTH, "interests")


def with_interests(held: list[str], more: Iterable[str]) -> list[str]:
    known = {phrase.casefold() for phrase in held}
    return held + [phrase for phrase in more if phrase.casefold() not in known]


def clean_mutes(phrases: Iterable[str]) -> list[str]:
    return _clean_phrases(phrases, MAX_MUTES, MAX_MUTE_LENGTH, "mutes")


def split_list(text: str) -> list[str]:
    """Split a list as people type it: at commas, semicolons, bars and line breaks."""
    return re.split(r"[,;|\n]", text)


def _clean_phrases(phrases: Iterable[str], limit: int, longest: int, plural: str) -> list[str]:
    unique: dict[str, str] = {}
    for typed in phrases:
        if len(typed.strip()) > longest:
            raise ValidationError(f"Each of the {plural} may have {longest:,} characters at most.")
        if phrase := clean_line(typed):
            unique.setdefault(phrase.casefold(), phrase)
        if len(unique) > limit:
            raise ValidationError(f"Give {limit} {plural} at most.")
    return list(unique.values())


def clean_timezone(text: str) -> str:
    try:
        return time_zones()[clean_line(text[:MAX_NAME]).replace(" ", "_").lower()]
    except KeyError:
        raise ValidationError(f"“{text[:40]}” is not a time zone; use a name such as Europe/Berlin.") from None


@cache
def time_zones() -> dict[str, str]:
    """Zone names by their lower-case spelling."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}
