"""Add to "Never show me", and take an entry off it."""

from accounts.models import Subscriber
from accounts.validation import MAX_TYPED_MUTES, clean_line, clean_mutes, split_list
from digest.feedback.preferences import change_preferences
from digest.following.editing import require_readable
from digest.text.query_language import has_operators


def entries_in(text: str) -> list[str]:
    """The entries of a typed list. A line that is a query stays whole, commas and all."""
    lines = text[: MAX_TYPED_MUTES + 1].splitlines()
    return [entry for line in lines for entry in ([line] if has_operators(line) else split_list(line))]


def add_entries(reader: Subscriber, text: str) -> list[str]:
    """Add the entries of a typed list, and return them. Raises ValidationError."""
    entries = require_readable(clean_mutes(entries_in(text)))
    change_preferences(reader, {"mutes": [*reader.mutes, *entries]}, since={"mutes": reader.mutes})
    return entries


def remove_entry(reader: Subscriber, entry: str) -> None:
    """Take an entry off the reader's "Never show me".

    The entry is a mute, or a typed interest that only leaves something out.
    """
    column = "mutes" if clean_line(entry) in reader.mutes else "interests"
    held = getattr(reader, column)
    change_preferences(reader, {column: [text for text in held if text != clean_line(entry)]}, since={column: held})
