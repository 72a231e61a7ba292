"""What each column of a subscriber list is used for: its heading and cells suggest, and the operator settles."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from accounts.csv_words import STATUS_WORDS, is_empty, status_word, yes_or_no

IGNORED = "ignored"
UNSETTLED = ""
# Each of these can be given to one column.
FIELD_USES = {
    "email": "The address",
    "name": "The name",
    "first_name": "The first name",
    "last_name": "The last name",
    "interests": "Interests",
    "topics": "Topics",
    "mutes": "Muted words",
    "frequency": "Weekly or daily",
    "weekday": "The weekday",
    "hour": "The hour",
    "timezone": "The time zone",
    "trending_dial": "The trending dial",
    "papers_per_digest": "Papers in a digest",
    "compact": "The compact digest",
    "consent": "How they agreed",
    "signed_up_at": "When they signed up",
    "confirmed_at": "When they confirmed",
    "left_at": "When they left",
    "resumes_at": "When their pause ends",
    "last_served_at": "Their last digest",
}
# These say whether a person gets mail. Several columns may have the same one.
STATE_USES = {
    "agreed": "Only “yes” gets mail",
    "unsubscribed": "“Yes” or a date gets no mail",
    "confirmed": "Only “yes” has confirmed",
    "unconfirmed": "“Yes” or a date has not confirmed",
    "bounced": "“Yes” or a date has bounced",
    "status": "A status, such as active or unsubscribed",
}
USES = {IGNORED: "Ignored", **STATE_USES, **FIELD_USES}

# Whole headings, without case, accents, spaces or punctuation.
_HEADINGS = {
    "email": r"(your|subscriber)?e?mail(address)?",
    "name": r"(your|full|yourfull|display)name|nom(bre|e)?complet[o]?|naam",
    "first_name": r"(your)?(first|given)name|forename|vorname|prenom|voornaam",
    "last_name": r"(your)?(last|family|sur)name|nachname|nomdefamille|apellidos?|cognome|sobrenome|achternaam",
    "interests": r"(whatare)?(your|my)?(main)?(research|(areas|fields|topics)of)?interests?|interes(sen|es|si)|"
    r"(centresd)?interets?",
    "topics": r"topic",
    "weekday": r"day",
    "agreed": r"(is|email|has)?(subscribed?|active|enabled|opt(ed)?in|consent(ed)?)|(subscribed?to|receives?|accepts?)"
    r"(the|our)?(e?mails?|newsletter|digest|(email)?marketing)|newsletter|(email)?marketing(consent|optin)",
    "confirmed": r"(is|has|email)?(confirmed|verified)|doubleopt(ed)?in",
    "unsubscribed": r"(is|has|email|date)?(unsub(scribed?)?|opt(ed)?out|b(lock|lack)list(ed)?|suppress(ed)?|"
    r"complain(ed|ts?)|donot(e?mail|contact|send))(at|on|date|time|(from|of)(all)?emails?)?|unsub(campaign|reason).*|"
    r"emaildisabled|left(on|date)|deletedat",
    "bounced": r"(is|has|email)?(hard)?bounce[ds]?(at|on|date|time)?|clean(ed(at|on)?|time|campaign.*)",
    "unconfirmed": r"(is)?(unconfirmed|pending)",
}
_STATUS_HEADING = r"(member|subscription|subscriber|email|list|contact|marketing|newsletter)*(status|state)"
# Whatever its cells are, a column with one of these in its heading may say who wants no mail.
_ABOUT_MAIL = r"unsub|opt(ed)?out|b(lock|lack)list|suppress|donot|bounce|consent|permission|newsletter"
# List servers' own columns, which say nothing of that.
_NOT_ABOUT_MAIL = (
    r".*(url|link|token|softbounces?|rate|rating|count|plan)|id|cc|country|(gmt|dst)off|activesubscription"
)


@dataclass
class Column:
    # From 1, as an operator counts.
    number: int
    heading: str
    # Its filled cells, counted. Of a column of many different cells, only the first ones.
    cells: Counter[str] = field(default_factory=Counter)
    holds_addresses: bool = False
    use: str = IGNORED

    @property
    def label(self) -> str:
        return self.heading[:80] or f"column {self.number}"

    @property
    def examples(self) -> list[str]:
        return [cell[:40] for cell, _ in self.cells.most_common(3)]

    @property
    def key(self) -> str:
        """The key under which this column's cell is found in a row."""
        return plain_name(self.use) if self.use in FIELD_USES else f"{self.use}#{self.number}#{self.label}"


def plain_name(heading: str) -> str:
    return re.sub(r"[^\w@]|_", "", unicodedata.normalize("NFKD", heading.lower()))


_USES_BY_NAME = {plain_name(use): use for use in USES}


def use_by_heading(heading: str) -> str:
    name = plain_name(heading)
    if name in _USES_BY_NAME:
        return _USES_BY_NAME[name]
    return next((use for use, pattern in _HEADINGS.items() if re.fullmatch(pattern, name)), IGNORED)


def assign_uses(columns: list[Column], choices: Mapping[str, str]) -> None:
    """Give each column the use that the operator chose, or else the one that it seems to have.

    `choices` has uses by a column's heading or number. Raises ValueError for a choice that cannot be followed.
    """
    chosen = {column.number: _use_named(use) for name, use in choices.items() for column in _named(name, columns)}
    taken = [use for use in chosen.values() if use in FIELD_USES]
    if twice := [use for use, count in Counter(taken).items() if count > 1]:
        raise ValueError(f"Only one column can be used as “{twice[0]}”.")
    free = [column for column in columns if column.number not in chosen]
    for column in columns:
        column.use = chosen[column.number] if column.number in chosen else _proposed_use(column)
    # A column that is named just like its use goes before one with a synonym.
    for column in sorted(free, key=lambda column: plain_name(column.heading) != plain_name(column.use)):
        if column.use in taken:
            column.use = IGNORED
        elif column.use in FIELD_USES:
            taken.append(column.use)
    if "email" not in chosen.values():
        _find_addresses(free)
    for column in columns:
        if column.use == UNSETTLED and column.holds_addresses and "email" in chosen.values():
            column.use = IGNORED
    names = [column for column in free if column.use == IGNORED and _holds_names(column)]
    if len(names) == 1 and not any(column.heading for column in columns) and "name" not in taken:
        names[0].use = "name"


def _named(name: str, columns: list[Column]) -> list[Column]:
    found = [column for column in columns if str(column.number) == name.strip()] or [
        column for column in columns if column.heading and plain_name(column.heading) == plain_name(name)
    ]
    if not found:
        raise ValueError(f"There is no column “{name[:80]}”. There are: {', '.join(one.label for one in columns)}.")
    return found


def _use_named(name: str) -> str:
    if name != UNSETTLED and plain_name(name) not in _USES_BY_NAME:
        raise ValueError(f"“{name[:40]}” is not a use for a column. There are: {', '.join(USES)}.")
    return _USES_BY_NAME.get(plain_name(name), UNSETTLED)


def _proposed_use(column: Column) -> str:
    use = use_by_heading(column.heading)
    name = plain_name(column.heading)
    cells = [cell for cell in column.cells if not is_empty(cell)]
    answers = [cell for cell in cells if yes_or_no(cell) is not None]
    if use == "consent" and answers:
        return "agreed"
    if use in ("agreed", "confirmed"):
        is_plain = 2 * sum(column.cells[cell] for cell in answers) >= sum(column.cells[cell] for cell in cells)
        return IGNORED if not cells else use if is_plain else UNSETTLED
    if use != IGNORED:
        return use
    if not cells or re.fullmatch(_NOT_ABOUT_MAIL, name):
        return IGNORED
    if re.fullmatch(_STATUS_HEADING, name) and all(status_word(cell) for cell in cells):
        return "status"
    return UNSETTLED if re.search(_ABOUT_MAIL, name) or _may_be_consent(column, cells, answers) else IGNORED


def _may_be_consent(column: Column, cells: list[str], answers: list[str]) -> bool:
    """Whether the column may say who wants mail. Its cells decide, since a heading can be in any words and language."""
    if all(cell.isdigit() for cell in cells):
        return "0" in cells and set(cells) <= {"0", "1"}
    if 2 * sum(column.cells[cell] for cell in answers) >= sum(column.cells[cell] for cell in cells):
        return True
    said = {STATUS_WORDS[word] for cell in cells if (word := status_word(cell))}
    is_a_status = re.fullmatch(_STATUS_HEADING, plain_name(column.heading)) or "active" in said
    is_plain = any(status_word(cell) in ("unsubscribed", "opted out", "bounced", "unconfirmed") for cell in cells)
    return is_plain or bool(is_a_status and said - {"active"})


def _find_addresses(columns: list[Column]) -> None:
    named = [column for column in columns if use_by_heading(column.heading) == "email"]
    filled = [column for column in columns if column.holds_addresses]
    candidates = [column for column in named if column.holds_addresses] or filled or named[:1]
    for column in named:
        column.use = IGNORED
    for column in candidates:
        column.use = "email" if len(candidates) == 1 else UNSETTLED


def _holds_names(column: Column) -> bool:
    is_name = [2 <= len(words := cell.split()) <= 5 and (words[0][0] + words[-1][0]).isupper() for cell in column.cells]
    return 2 * sum(is_name) > len(is_name)
