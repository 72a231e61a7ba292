"""What one row of a subscriber list says."""

import re

from django.core.exceptions import ValidationError

from accounts.csv_table import Row
from accounts.models import Subscriber
from accounts.schedule import WEEKDAYS
from accounts.validation import MAX_NAME, clean_address, clean_interests, clean_line, clean_timezone

State = Subscriber.State

_STATUS_WORDS = {
    **{state.value: state for state in State},
    **dict.fromkeys(("", "subscribed", "confirmed", "enabled"), State.ACTIVE),
    **dict.fromkeys(("unconfirmed", "invited"), State.PENDING),
    **dict.fromkeys(("blocklisted", "disabled", "inactive", "complained"), State.UNSUBSCRIBED),
    "cleaned": State.BOUNCED,
}
# Other list servers say that someone left by filling in a column of its own.
_LEAVING_COLUMNS = {
    "unsubtime": State.UNSUBSCRIBED,
    "unsubscribed": State.UNSUBSCRIBED,
    "unsubscribedat": State.UNSUBSCRIBED,
    "emaildisabled": State.UNSUBSCRIBED,
    "cleantime": State.BOUNCED,
    "bounced": State.BOUNCED,
}


def read_subscriber(row: Row) -> Subscriber:
    """An unsaved subscriber in the state that the row claims; raises ValidationError."""
    named = re.fullmatch(r"([^<>@]*)<([^<>]*)>", row.get("email", ""))
    name, address = named.groups() if named else ("", row.get("email", ""))
    subscriber = Subscriber(email=clean_address(address.removeprefix("mailto:")), state=_state(row))
    try:
        _read_preferences(row, name, subscriber)
    except ValidationError:
        # That someone left must be kept whatever else is wrong with their row.
        if subscriber.state not in (State.UNSUBSCRIBED, State.BOUNCED):
            raise
    return subscriber


def _read_preferences(row: Row, name_in_address: str, subscriber: Subscriber) -> None:
    if "" in row:
        raise ValidationError("The row has more cells than the header; put quotes around a cell with a comma.")
    name = clean_line(row.get("name") or f"{row.get('firstname', '')} {row.get('lastname', '')} {name_in_address}")
    if len(name) > MAX_NAME:
        raise ValidationError(f"A name may have {MAX_NAME} characters at most.")
    subscriber.name = name
    subscriber.interests = clean_interests(re.split(r"[|\n]", row.get("interests", "")))
    readers = {"frequency": _frequency, "weekday": _weekday, "hour": _hour, "timezone": clean_timezone}
    for column, read in readers.items():
        if cell := row.get(column):
            setattr(subscriber, column, read(cell))


def _state(row: Row) -> Subscriber.State:
    for column, state in _LEAVING_COLUMNS.items():
        if row.get(column, "").lower() not in ("", "false", "no", "0", "null"):
            return state
    status = row.get("status", "")
    if status.lower() not in _STATUS_WORDS:
        raise ValidationError(f"The status “{status[:40]}” is not one of {', '.join(State.values)}.")
    return _STATUS_WORDS[status.lower()]


def _frequency(cell: str) -> str:
    if cell.lower() not in Subscriber.Frequency.values:
        raise ValidationError(f"The frequency “{cell[:40]}” is neither weekly nor daily.")
    return cell.lower()


def _weekday(cell: str) -> int:
    word = cell.lower().rstrip(".s")
    for number, name in enumerate(WEEKDAYS):
        if re.fullmatch(rf"{number}([.,]0+)?", word) or (len(word) >= 2 and name.lower().startswith(word)):
            return number
    raise ValidationError(f"The weekday “{cell[:40]}” is neither a day's name nor 0 (Monday) to 6 (Sunday).")


def _hour(cell: str) -> int:
    if match := re.fullmatch(r"([0-9]{1,2})(?:[:.,]0+){0,2}\s*(?:([ap])\.?m\.?|h)?", cell.lower()):
        hour, half = int(match[1]), match[2]
        if half and 1 <= hour <= 12:
            return hour % 12 + (12 if half == "p" else 0)
        if not half and hour <= 23:
            return hour
    raise ValidationError(f"The hour “{cell[:40]}” is not a whole hour from 0 to 23.")
