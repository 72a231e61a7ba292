"""Add to "Never show me", and take an entry off it."""

import re

from accounts.models import Subscriber
from accounts.validation import MAX_TYPED_MUTES, clean_line, clean_mutes
from digest.feedback.preferences import change_preferences
from digest.following.typed_rows import require_readable

# Each leaves quotation marks and brackets whole.
_WHOLE = r'"[^"]*"|“[^”]*”|\([^)]*\)'
_BETWEEN_ENTRIES = re.compile(rf"{_WHOLE}|(?P<cut>[,;|]|\bn?or\s)")
_NEGATION = re.compile(rf"{_WHOLE}|(?P<cut>(?:^|\s)(?:[-−](?=\S)|(?i:not?|without)\s))")


def entries_in(text: str) -> list[str]:
    """The entries of a typed list of what is not wanted. "Not" or a minus before one says nothing more."""
    lines = text[: MAX_TYPED_MUTES + 1].splitlines()
    entries = (entry for line in lines for entry in _cut(line, _BETWEEN_ENTRIES))
    return [part for entry in entries for part in (_cut(entry, _NEGATION) if _is_negated(entry) else [entry])]


def _is_negated(entry: str) -> bool:
    found = _NEGATION.match(entry)
    return bool(found and found["cut"])


def _cut(text: str, pattern: re.Pattern[str]) -> list[str]:
    marked = pattern.sub(lambda found: "\n" if found["cut"] else found[0], text)
    return [part.strip() for part in marked.split("\n") if part.strip()]


def add_entries(reader: Subscriber, text: str) -> None:
    """Add the entries of a typed list. Raises ValidationError."""
    entries = require_readable(clean_mutes(entries_in(text)))
    change_preferences(reader, {"mutes": [*reader.mutes, *entries]}, since={"mutes": reader.mutes})


def remove_entry(reader: Subscriber, entry: str) -> None:
    """Take an entry off the reader's "Never show me".

    The entry is a mute, or a typed interest that only leaves something out.
    """
    column = "mutes" if clean_line(entry) in reader.mutes else "interests"
    held = getattr(reader, column)
    change_preferences(reader, {column: [text for text in held if text != clean_line(entry)]}, since={column: held})
