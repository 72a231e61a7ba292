"""What one row of a subscriber list says."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from dateutil import parser
from django.core.exceptions import ValidationError

from accounts.addresses import read_entries
from accounts.csv_cells import split_phrases
from accounts.csv_layout import MAX_CELL
from accounts.csv_states import state_of
from accounts.csv_table import Answers, Row
from accounts.languages import clean_language
from accounts.models import MAX_PAPERS_A_DIGEST, Subscriber
from accounts.schedule import WEEKDAYS
from accounts.states import LEFT
from accounts.validation import (
    MAX_NAME,
    MAX_TYPED_INTERESTS,
    MAX_TYPED_MUTES,
    clean_address,
    clean_interests,
    clean_line,
    clean_mutes,
    clean_timezone,
)

MAX_TOPICS = 500
Split = Callable[[str], list[str]]
_FREQUENCIES = Subscriber.Frequency.values
_CONSENTS = Subscriber.Consent.values
# Columns, and the fields that they fill.
TIMES = {
    "signed_up_at": "created_at",
    "confirmed_at": "confirmed_at",
    "left_at": "left_at",
    "resumes_at": "resumes_at",
    "last_served_at": "last_served_at",
}


@dataclass
class Listed:
    """An unsaved subscriber, in the state that the row claims."""

    subscriber: Subscriber
    topic_ids: list[int] = field(default_factory=list)
    # What follows the address in its cell.
    unused: list[str] = field(default_factory=list)


def read_subscriber(
    row: Row, topics: dict[str, int], split: Split | None = None, ticked: Answers | None = None
) -> Listed:
    """The unsaved subscriber that the row describes, with their topics. Raises ValidationError for a bad row.

    `topics` has the ids of the site's topics by their casefolded names, and `split` finds the interests in typed text.
    """
    if not (entries := read_entries(row.get("email", "")[:MAX_CELL])):
        raise ValidationError("The row has no address.")
    (address, name), *others = entries
    try:
        email = clean_address(address)
    except ValidationError as error:
        raise ValidationError(f"“{row['email'][:80]}”: {error.messages[0]}") from error
    listed = Listed(Subscriber(email=email, state=state_of(row, ticked)), unused=[one.address for one in others])
    try:
        _require_short_cells(row)
        _read_preferences(row, name, listed.subscriber)
        _read_interests(row, topics, listed, split)
    except ValidationError:
        # That someone left must be kept whatever else is wrong with their row.
        if listed.subscriber.state not in LEFT:
            raise
    return listed


def _require_short_cells(row: Row) -> None:
    for key, longest in LONGEST_CELLS.items():
        if len(row.get(key, "")) > longest:
            raise ValidationError(f"The cell for “{key}” may have {longest:,} characters at most.")


def _read_preferences(row: Row, name_in_address: str, subscriber: Subscriber) -> None:
    if "" in row:
        raise ValidationError("The row has more cells than the header; put quotes around a cell with a comma.")
    name = clean_line(row.get("name") or f"{row.get('firstname', '')} {row.get('lastname', '')} {name_in_address}")
    if len(name) > MAX_NAME:
        raise ValidationError(f"A name may have {MAX_NAME} characters at most.")
    subscriber.name = name
    for column, (attribute, read) in _CELL_PARSERS.items():
        if (cell := row.get(column, "")).lower() not in ("", "null"):
            setattr(subscriber, attribute, read(cell))


def _read_interests(row: Row, topics: dict[str, int], listed: Listed, split: Split | None) -> None:
    """Fill in the subscriber's interests and topics from the row.

    An interest spelled like a topic is that topic, unless topics have a column of their own.
    """
    typed = split_phrases(row.get("interests", ""))
    named = [name for text in split_phrases(row.get("topics", "")) for name in _topic_names(text, topics)]
    if "topics" not in row:
        named = [
            part for text in typed for part in (split(text) if split and text.casefold() not in topics else [text])
        ]
        typed = []
    if len(named) > MAX_TOPICS:
        raise ValidationError(f"Give {MAX_TOPICS} topics at most.")
    ids = {name: topics.get(clean_line(name).casefold()) for name in named}
    listed.subscriber.interests = clean_interests([*typed, *(name for name, pk in ids.items() if pk is None)])
    listed.topic_ids = sorted({pk for pk in ids.values() if pk is not None})


def _topic_names(text: str, topics: dict[str, int]) -> list[str]:
    """Split the text at commas and semicolons, but for those inside the name of one of the site's topics."""
    whole = [re.escape(name) for name in topics if "," in name or ";" in name]
    return re.findall(rf"(?i)\s*({'|'.join([*whole, '[^,;]+'])})\s*(?:[,;]|$)", text)


def _frequency(cell: str) -> str:
    if cell.lower() not in _FREQUENCIES:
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
        hour = int(match[1])
        half = match[2]
        if half and 1 <= hour <= 12:
            return hour % 12 + (12 if half == "p" else 0)
        if not half and hour <= 23:
            return hour
    raise ValidationError(f"The hour “{cell[:40]}” is not a whole hour from 0 to 23.")


def _number(what: str, least: int, most: int, cell: str) -> int:
    match = re.fullmatch(r"([0-9]{1,3})(?:[.,]0+)?\s*%?", cell)
    if not match or not least <= int(match[1]) <= most:
        raise ValidationError(f"The {what} “{cell[:40]}” is not a whole number from {least} to {most}.")
    return int(match[1])


def _moment(cell: str) -> datetime:
    readings = set()
    with suppress(ValueError, ArithmeticError):
        if re.match(r"[0-9]{4}", cell):
            readings = {datetime.fromisoformat(cell) if "T" in cell else parser.parse(cell[:60])}
        elif re.search(r"\D[0-9]{2,4}\b", cell):
            readings = {parser.parse(cell[:60], dayfirst=is_first) for is_first in (True, False)}
    moments = [one if one.tzinfo else one.replace(tzinfo=UTC) for one in readings if 1970 < one.year < 3000]
    if len(moments) != 1:
        fault = "can be read in two ways" if moments else "is not a date"
        raise ValidationError(f"“{cell[:40]}” {fault}; write it like 2026-03-24.")
    return moments[0]


_CELL_PARSERS: dict[str, tuple[str, Callable[[str], object]]] = {
    "frequency": ("frequency", _frequency),
    "weekday": ("weekday", _weekday),
    "hour": ("hour", _hour),
    "timezone": ("timezone", clean_timezone),
    "mutes": ("mutes", lambda cell: clean_mutes(split_phrases(cell))),
    "trendingdial": ("trending_dial", partial(_number, "trending dial", 0, 100)),
    "papersperdigest": ("papers_per_digest", partial(_number, "number of papers", 1, MAX_PAPERS_A_DIGEST)),
    "compact": ("is_compact", lambda cell: cell.lower() in ("yes", "y", "true", "t", "1")),
    "linelanguage": ("line_language", clean_language),
    "consent": ("consent", lambda cell: cell.lower() if cell.lower() in _CONSENTS else ""),
    **{column.replace("_", ""): (attribute, _moment) for column, attribute in TIMES.items()},
}
LONGEST_CELLS = {
    **dict.fromkeys(["name", "firstname", "lastname", *_CELL_PARSERS], MAX_CELL),
    "interests": MAX_TYPED_INTERESTS,
    "topics": MAX_TYPED_INTERESTS,
    "mutes": MAX_TYPED_MUTES,
}
