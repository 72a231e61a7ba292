"""Whether a row of a subscriber list says that its person should get no mail. Only columns with that use decide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from django.core.exceptions import ValidationError

from accounts.csv_columns import IGNORED, STATE_USES, use_by_heading
from accounts.csv_table import Answers, Row
from accounts.csv_words import STATUS_WORDS, is_empty, may_be_a_refusal, plain_answer, status_word, yes_or_no
from accounts.models import Subscriber
from accounts.states import LEFT

State = Subscriber.State
# Where two columns or rows disagree about an address, the later of these wins.
CAUTION = [State.ACTIVE, State.PAUSED, State.PENDING, State.BOUNCED, State.UNSUBSCRIBED]

_IF_NO = {"agreed": State.UNSUBSCRIBED, "confirmed": State.PENDING}
_IF_FILLED = {"unsubscribed": State.UNSUBSCRIBED, "bounced": State.BOUNCED, "unconfirmed": State.PENDING}
_SOUNDS_LIKE_LEAVING = re.compile(r"unsubscribed(?!\": ?false)|opted.out|do not (contact|e?mail)|bounce", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    # None if the cell cannot be understood.
    state: Subscriber.State | None
    heading: str = ""
    cell: str = ""
    # The operator's ticks gave the state, so staff may undo it.
    is_by_ticks: bool = False

    def __str__(self) -> str:
        return f"“{self.heading}” says “{self.cell[:60]}”" if self.cell else f"“{self.heading}” is empty"


def state_of(row: Row, ticked: Answers | None = None) -> Subscriber.State:
    """The state that the row gives its person. `ticked` has the plain answers that get mail, by a column's key.

    Raises ValidationError for a cell that cannot be understood, unless the row also says that the person left.
    """
    return deciding_cell(row, ticked or {}).state or State.ACTIVE


def deciding_cell(row: Row, ticked: Answers) -> Statement:
    """The cell that decides which state the row gives its person."""
    said = list(_statements(row, ticked))
    said.sort(key=lambda one: one.is_by_ticks)
    most = max(said, key=lambda one: CAUTION.index(one.state or State.ACTIVE), default=Statement(State.ACTIVE))
    if most.state in LEFT:
        return most
    # Our own export has this for those who bounced as well.
    if not is_empty(row.get("leftat", "")):
        return Statement(State.UNSUBSCRIBED, "left_at", row["leftat"])
    if unclear := next((one for one in said if one.state is None), None):
        raise ValidationError(f"{unclear}, which is not yes, no or one of {', '.join(State.values)}.")
    return most


def ignored_hint(row: Row, name: str = "") -> Statement | None:
    """A note, a tag or a remark in the person's name that decides nothing, but that the operator should see."""
    for key, cell in row.items():
        is_a_note = cell and key.startswith(IGNORED)
        if is_a_note and (_SOUNDS_LIKE_LEAVING.search(cell) or (" " in cell and may_be_a_refusal(cell))):
            return Statement(None, _use_and_heading(key)[1], cell)
    return Statement(None, "name", name) if _SOUNDS_LIKE_LEAVING.search(name) else None


def caption_of_leavers(row: Row) -> str:
    """The words of a row that names nobody, and seems to head a list of those who left."""
    cells = [cell for key, cell in row.items() if cell and _use_and_heading(key)[0] not in STATE_USES]
    caption = cells[0] if len(cells) == 1 else row.get("email", "")
    return caption if "@" not in caption and _SOUNDS_LIKE_LEAVING.search(caption) else ""


def _statements(row: Row, ticked: Answers) -> Iterator[Statement]:
    for key, cell in row.items():
        use, heading = _use_and_heading(key)
        if key in ticked:
            otherwise = State.UNSUBSCRIBED if cell else State.PENDING
            yield Statement(State.ACTIVE if plain_answer(cell) in ticked[key] else otherwise, heading, cell, True)
        elif use in STATE_USES:
            yield Statement(_state_said(use, "" if is_empty(cell) else cell), heading, cell)


@lru_cache(maxsize=10_000)
def _use_and_heading(key: str) -> tuple[str, str]:
    """The use and heading of the column that a row's key names. The key is a `Column.key`, or just a heading."""
    use, *rest = key.split("#", 2)
    return (use, rest[1]) if len(rest) == 2 else (use_by_heading(use), use)


def _state_said(use: str, cell: str) -> Subscriber.State | None:
    answer = yes_or_no(cell)
    if use in _IF_FILLED:
        return _IF_FILLED[use] if cell and answer is not False else State.ACTIVE
    if use in _IF_NO and not cell:
        return State.PENDING
    if use in _IF_NO and answer is not None:
        return State.ACTIVE if answer else _IF_NO[use]
    if word := status_word(cell):
        return State(STATUS_WORDS[word])
    return None if cell else State.ACTIVE
