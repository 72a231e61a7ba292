"""Whether a row of a subscriber list says, in any column, that its person should get no mail."""

import re
from collections.abc import Iterator
from functools import lru_cache

from django.core.exceptions import ValidationError

from accounts.csv_table import Row
from accounts.models import Subscriber
from accounts.states import LEFT

State = Subscriber.State
# Where two columns or rows disagree about an address, the later of these wins.
CAUTION = [State.ACTIVE, State.PAUSED, State.PENDING, State.BOUNCED, State.UNSUBSCRIBED]
# A person's own words, which may spell anything.
_FREE_TEXT = {"email", "name", "firstname", "lastname", "interests", "topics", "mutes"}
_NO = {"false", "f", "no", "n", "0", "0.0", "never", "off", "nein", "non", "falsch", "faux", "falso"}
_NOTHING = {"", "null", "none", "nan", "na", "n/a", "-", "\\n"}

_STATUS_WORDS = {
    **{state.value: state for state in State},
    **dict.fromkeys(("subscribed", "confirmed", "enabled"), State.ACTIVE),
    **dict.fromkeys(("invited", "validating", "needs attention", "nonsubscribed", "transactional"), State.PENDING),
    **dict.fromkeys(("disabled", "inactive", "left", "removed", "deleted", "archived"), State.UNSUBSCRIBED),
    **dict.fromkeys(("cancelled", "canceled", "blocked", "spam", "unsub", "unsubscribe"), State.UNSUBSCRIBED),
    **dict.fromkeys(("cleaned", "invalid", "bounce"), State.BOUNCED),
}
# These mean the same wherever they stand, even within a note or a list of tags.
_PLAIN_WORDS = {
    State.UNSUBSCRIBED: r"unsubscribed|opted out|b(lock|lack)listed|complained|do not (contact|e?mail)|^(left|unsub)$",
    State.BOUNCED: r"bounced|hard bounce|undeliverable|^cleaned$",
    State.PENDING: r"unconfirmed|unverified|(not|never) (yet )?(confirmed|verified)|^pending$",
}
_IN_TEXT = {
    state: re.compile(rf'(?<!not )(?<!never )\b({words})\b(?!": ?(false|null|0))')
    for state, words in _PLAIN_WORDS.items()
}
# Columns that say it by being filled in, and columns that say it with a "no".
_IF_FILLED = {
    State.UNSUBSCRIBED: r"unsub|opt(ed)?out|disabled|b(lock|lack)list|suppress|complain|donot|^left(on|date)?$",
    State.BOUNCED: r"bounce|^clean(ed|time)",
    State.PENDING: r"unconfirmed|^pending",
}
_IF_NO = {
    State.UNSUBSCRIBED: r"(is|email)?(subscribed|active|enabled)",
    State.PENDING: r"(is|has|email|double)?(confirmed|verified|opt(ed)?in|consent(ed)?)",
}


def state_of(row: Row) -> Subscriber.State:
    """Raises ValidationError for a status that is not known, unless the row also says that the person left."""
    cells = [(column.partition("#")[0], cell) for column, cell in row.items() if cell and column not in _FREE_TEXT]
    said = [state for column, cell in cells for state in _says(column, cell)]
    state = max(said, key=CAUTION.index, default=State.ACTIVE)
    # Our own export has this for those who bounced as well.
    if state not in LEFT and row.get("leftat", "").lower() not in _NOTHING:
        return State.UNSUBSCRIBED
    status = row.get("status", "")
    if state not in LEFT and _words(status) not in _NOTHING and not _says("status", status):
        raise ValidationError(f"The status “{status[:40]}” is not one of {', '.join(State.values)}.")
    return state


@lru_cache(maxsize=10_000)
def _says(column: str, cell: str) -> tuple[Subscriber.State, ...]:
    return tuple(_states_in(column, _words(cell)))


def _states_in(column: str, words: str) -> Iterator[Subscriber.State]:
    if words in _NOTHING:
        return
    yield from (state for state, pattern in _IN_TEXT.items() if pattern.search(words))
    if ("status" in column or column.endswith("state")) and words in _STATUS_WORDS:
        yield _STATUS_WORDS[words]
    elif words in _NO:
        yield from (state for state, pattern in _IF_NO.items() if re.fullmatch(pattern, column))
    elif not re.search("url|link|token|soft", column):
        yield from (state for state, pattern in _IF_FILLED.items() if re.search(pattern, column))


def _words(cell: str) -> str:
    return re.sub(r"(?<=\w)[-_](?=[a-z])", " ", cell.lower())
