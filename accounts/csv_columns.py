"""What each column of a subscriber list is used for: its heading and cells suggest, and the operator settles."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from accounts.csv_cells import undo_disarming
from accounts.csv_consent import is_an_export, may_be_consent, says_so_in_known_words
from accounts.csv_words import is_empty, plain_answer, status_word, yes_or_no
from accounts.csv_words import plain_name as plain_name

IGNORED = "ignored"
UNSETTLED = ""
MAX_ANSWERS = 50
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
    "line_language": "The language of machine-written lines",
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
    "answers": "Only the ticked answers get mail",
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
    r"(centresd)?interets?|(your)?(keywords?|research(areas?|fields?|focus))",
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


@dataclass
class Column:
    # From 1, as an operator counts.
    number: int
    heading: str
    # Its cells, counted. Of a column of many different cells, only the first ones.
    cells: Counter[str] = field(default_factory=Counter)
    holds_addresses: bool = False
    use: str = IGNORED
    # The answers that get mail, if its use is "answers".
    ticked: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.heading[:80] or f"column {self.number}"

    @property
    def examples(self) -> list[str]:
        return [cell[:40] for cell, _ in self.cells.most_common(4) if cell][:3]

    @property
    def answers(self) -> list[tuple[str, int]]:
        """Its different answers with their counts, the commonest first. There are none if they are too many to tick."""
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for cell, count in self.cells.most_common():
            answer = " ".join(undo_disarming(cell).split())
            counts[spellings.setdefault(plain_answer(answer), answer)] += count
        return counts.most_common() if len(counts) <= MAX_ANSWERS and not self.holds_addresses else []

    @property
    def key(self) -> str:
        """The key under which this column's cell is found in a row."""
        return plain_name(self.use) if self.use in FIELD_USES else f"{self.use}#{self.number}#{self.label}"


_USES_BY_NAME = {plain_name(use): use for use in USES}


def use_by_heading(heading: str) -> str:
    name = plain_name(heading)
    if name in _USES_BY_NAME and name != "answers":
        return _USES_BY_NAME[name]
    return next((use for use, pattern in _HEADINGS.items() if re.fullmatch(pattern, name)), IGNORED)


def assign_uses(
    columns: list[Column], choices: Mapping[str, str], answers: Mapping[str, Collection[str]] | None = None
) -> None:
    """Give each column the use that the operator chose, or else the one that it seems to have.

    `choices` has uses, and `answers` the answers that get mail, by a column's heading or number. Raises ValueError for
    a choice that cannot be followed.
    """
    chosen = {column.number: _use_named(use) for name, use in choices.items() for column in _named(name, columns)}
    for name, ticked in (answers or {}).items():
        for column in _named(name, columns):
            if chosen.get(column.number, UNSETTLED) not in (UNSETTLED, "agreed", "answers"):
                raise ValueError(f"“{column.label}” has answers that get mail, and another use too. Give it only one.")
            column.ticked += [_answer_named(answer, column) for answer in ticked]
            chosen[column.number] = "answers"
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
    names = [column for column in free if column.use == IGNORED and _holds_names(column)]
    if len(names) == 1 and not any(column.heading for column in columns) and "name" not in taken:
        names[0].use = "name"
    is_exported = is_an_export(column.heading for column in columns)
    for column in columns:
        is_spare = column.use == IGNORED and column.number not in chosen and not column.holds_addresses
        if column.use == UNSETTLED and column.holds_addresses and "email" in chosen.values():
            column.use = IGNORED
        elif (is_spare and may_be_consent(column.heading, column.cells, is_exported)) or not _can_be_read(
            column, chosen
        ):
            column.use = UNSETTLED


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


def _answer_named(name: str, column: Column) -> str:
    answers = {plain_answer(answer): answer for answer, _ in column.answers}
    if not answers:
        raise ValueError(f"“{column.label}” has more than {MAX_ANSWERS} different answers, or holds addresses.")
    if plain_answer(name) not in answers:
        there_are = ", ".join(f"“{answer[:80]}”" for answer in answers.values())
        raise ValueError(f"Nobody answered “{name[:80]}” under “{column.label}”. There are: {there_are}.")
    return answers[plain_answer(name)]


def _proposed_use(column: Column) -> str:
    use = use_by_heading(column.heading)
    cells = [cell for cell in column.cells if not is_empty(cell)]
    # Our own export says there how they agreed, and anyone else's whether they did.
    if use == "consent" and not {cell.lower() for cell in cells} <= {"mail", "import"}:
        return "agreed"
    if use in ("agreed", "confirmed") and not cells:
        return IGNORED
    is_a_status = re.fullmatch(_STATUS_HEADING, plain_name(column.heading)) and cells and all(map(status_word, cells))
    return "status" if use == IGNORED and is_a_status else use


def _can_be_read(column: Column, chosen: Collection[int]) -> bool:
    """Whether a column that may decide who gets mail is, for the most part, in words that its use understands."""
    if column.use == "answers":
        return bool(column.ticked)
    filled = Counter({cell: count for cell, count in column.cells.items() if not is_empty(cell)})
    # "Interest" may ask whether someone is interested.
    if column.use == "interests" and column.number not in chosen:
        return not (False in map(yes_or_no, filled) and says_so_in_known_words(filled))
    # These uses take any text for a yes, which is right for a date or a reason, or if the operator says so.
    takes_any_text = column.use in ("unsubscribed", "bounced", "unconfirmed")
    is_meant_so = column.number in chosen or re.search("campaign|reason", plain_name(column.heading))
    if column.use not in STATE_USES or (takes_any_text and is_meant_so):
        return True
    unclear = [cell for cell in filled if not status_word(cell) and (column.use == "status" or yes_or_no(cell) is None)]
    if takes_any_text:
        return all(re.search(r"\d", cell) for cell in unclear)
    return 2 * sum(filled[cell] for cell in unclear) <= sum(filled.values())


def _find_addresses(columns: list[Column]) -> None:
    named = [column for column in columns if use_by_heading(column.heading) == "email"]
    filled = [column for column in columns if column.holds_addresses]
    candidates = [column for column in named if column.holds_addresses] or filled or named[:1]
    for column in named:
        column.use = IGNORED
    for column in candidates:
        column.use = "email" if len(candidates) == 1 else UNSETTLED


def _holds_names(column: Column) -> bool:
    cells = [cell.split() for cell in column.cells if cell.split() and yes_or_no(cell) is None]
    names = sum(2 <= len(words) <= 5 and (words[0][0] + words[-1][0]).isupper() for words in cells)
    # Answers repeat, and names hardly do.
    return 2 * names > column.cells.total() - column.cells[""]
