"""What importing a subscriber list would do. It never revives or reconfigures someone already here."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone

from accounts.csv_columns import UNSETTLED, Column
from accounts.csv_rows import Listed, Split, read_subscriber
from accounts.csv_states import CAUTION, Statement, caption_of_leavers, deciding_cell, ignored_hint
from accounts.csv_table import Answers, Table, UnreadableListError, read_table
from accounts.csv_words import plain_answer
from accounts.erasure import Cause, why_erased
from accounts.models import Subscriber, Topic
from accounts.states import LEFT, next_due

BATCH = 900
State = Subscriber.State
_WHY_ERASED = {
    Cause.OWN_DELETION: "they deleted their own account",
    Cause.UNSUBSCRIBED: "they had unsubscribed before staff deleted them",
}


@dataclass
class ImportPlan:
    new: list[Subscriber] = field(default_factory=list)
    topic_ids: dict[str, list[int]] = field(default_factory=dict)
    # The ids of those who are already here, and who the file says have left, by how.
    leaving: dict[str, list[int]] = field(default_factory=lambda: {state: [] for state in LEFT})
    known: int = 0
    repeated: int = 0
    # How many deleted people are not added again.
    erased: int = 0
    problems: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    # Each person whom a cell keeps from getting mail, with that cell. Those who are not new come first.
    stopped: list[str] = field(default_factory=list)
    # Notes and tags that sound as if their person had left, and further addresses in a cell.
    hints: list[str] = field(default_factory=list)
    erased_by_cause: Counter[Cause] = field(default_factory=Counter)
    # The addresses that are unsubscribed only because the operator did not tick their answer.
    unticked: set[str] = field(default_factory=set)
    # The ids of those among the known who have not confirmed. The list gives them a place on a private site.
    still_pending: list[int] = field(default_factory=list)

    @property
    def unsettled(self) -> list[Column]:
        """The columns that the operator must give a use, before anyone is mailed."""
        has_addresses = any(column.use == "email" for column in self.columns)
        have_all_left = not self.known and all(subscriber.state in LEFT for subscriber in self.new)
        if has_addresses and have_all_left and (self.new or self.leavers):
            return []
        return [column for column in self.columns if column.use == UNSETTLED]

    @property
    def leavers(self) -> int:
        return sum(map(len, self.leaving.values()))

    @property
    def states(self) -> Counter[str]:
        return Counter(str(subscriber.state) for subscriber in self.new)

    def describe(self, is_done: bool) -> str:
        by_state = ", ".join(f"{count:,} {state}" for state, count in sorted(self.states.items()))
        erased = "".join(f" Not added, since {_WHY_ERASED[why]}: {n:,}." for why, n in self.erased_by_cause.items())
        placed = ""
        if settings.PRIVATE_SITE and self.still_pending:
            placed = f" Already here, but not subscribed: {len(self.still_pending):,}. This list lets them sign in,"
            placed += " and mails them nothing. To mail them, choose “Invite” under Subscribers."
        return (
            f"{'Added' if is_done else 'Would add'} {len(self.new):,}{f' ({by_state})' if by_state else ''}; "
            f"{self.known:,} already here, {self.leavers:,} marked as having left, "
            f"{self.repeated:,} repeated, {len(self.problems):,} left out.{erased}{placed}"
        )


class UnsettledColumnsError(UnreadableListError):
    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        addresses = [f"“{column.label}”" for column in columns if column.holds_addresses]
        others = [f"“{column.label}”" for column in columns if not column.holds_addresses]
        sentences = ["Nothing was imported."]
        if addresses:
            sentences.append(f"Say which column has the addresses to use: {' or '.join(addresses)}.")
        if others:
            sentences.append(f"Say what to do with {' and '.join(others)}, which may tell who agreed to get mail.")
        super().__init__(" ".join(sentences))


def plan_import(
    path: Path,
    confirmed: bool,
    split: Split | None = None,
    choices: Mapping[str, str] | None = None,
    answers: Answers | None = None,
) -> ImportPlan:
    """Read the whole file and say what importing it would do. Writes nothing.

    `choices` has keys of `csv_columns.USES`, and `answers` the answers that get mail, by a column's heading or number.
    """
    table = read_table(path, choices or {}, answers)
    plan = ImportPlan(columns=table.columns)
    if not any(column.use == "email" for column in table.columns):
        if not any(column.holds_addresses for column in plan.unsettled):
            raise UnreadableListError("No column is used for the address.")
        return plan
    now = timezone.now()
    stopped: dict[str, tuple[int, Statement]] = {}
    listed = _read_list(table, plan, stopped, split)
    for start in range(0, len(listed), BATCH):
        batch = {entry.subscriber.email: entry for entry in listed[start : start + BATCH]}
        present = Subscriber.objects.only("email", "state").in_bulk(batch, field_name="email")
        erased = why_erased(batch)
        for address, entry in batch.items():
            existing = present.get(address)
            row = entry.subscriber
            if address in erased:
                plan.erased += 1
                plan.erased_by_cause[erased[address]] += 1
                plan.stopped.append(f"{address} is not added, since {_WHY_ERASED[erased[address]]}")
            elif existing is None:
                _settle_state(row, confirmed, now)
                plan.new.append(row)
                plan.topic_ids[address] = entry.topic_ids
            elif row.state in LEFT and existing.state not in (row.state, State.UNSUBSCRIBED):
                plan.leaving[row.state].append(existing.pk)
                plan.stopped.append(f"{_why(row, *stopped[address])}; they are on this site, and their mail stops")
            else:
                plan.known += 1
                if existing.state == State.PENDING and row.state not in LEFT:
                    plan.still_pending.append(existing.pk)
    plan.unticked = {address for address, (_, cell) in stopped.items() if cell.is_by_ticks and cell.state in LEFT}
    plan.stopped += [_why(person, *stopped[person.email]) for person in plan.new if person.email in stopped]
    return plan


def _read_list(
    table: Table, plan: ImportPlan, stopped: dict[str, tuple[int, Statement]], split: Split | None
) -> list[Listed]:
    topics = {name.casefold(): pk for pk, name in Topic.objects.values_list("pk", "name")}
    ticked = {column.key: set(map(plain_answer, column.ticked)) for column in table.columns if column.ticked}
    by_address: dict[str, Listed] = {}
    doubt = ""
    for line, row in table.rows([column.key for column in table.columns]):
        try:
            entry = read_subscriber(row, topics, split, ticked)
        except ValidationError as error:
            plan.problems.append(f"line {line}: {error.messages[0]}")
            if caption := caption_of_leavers(row):
                doubt = f"Line {line} says “{caption[:80]}”, and people follow it. Remove either them or that line."
            continue
        if doubt and entry.subscriber.state == State.ACTIVE:
            raise UnreadableListError(doubt)
        first = by_address.setdefault(entry.subscriber.email, entry).subscriber
        if entry.unused:
            plan.hints.append(f"line {line}: {first.email} is used, and not {', '.join(entry.unused)[:200]} after it")
        if first is not entry.subscriber:
            plan.repeated += 1
            first.state = max(State(first.state), State(entry.subscriber.state), key=CAUTION.index)
        if first.state == entry.subscriber.state != State.ACTIVE:
            stopped[first.email] = line, deciding_cell(row, ticked)
        elif first.state == State.ACTIVE and (hint := ignored_hint(row, first.name)):
            plan.hints.append(f"line {line}: {first.email} gets mail, although {hint}")
    return list(by_address.values())


def _why(person: Subscriber, line: int, cell: Statement) -> str:
    if person.state != cell.state:
        return f"line {line}: {person.email} is invited like the others, although {cell}"
    until = " until they or staff end the pause" if person.state == State.PAUSED and not person.resumes_at else ""
    return f"line {line}: {person.email} is {person.state}{until}, because {cell}"


def _settle_state(subscriber: Subscriber, confirmed: bool, now: datetime) -> None:
    if subscriber.state != State.PAUSED:
        subscriber.resumes_at = None
    if subscriber.state in LEFT:
        subscriber.left_at = subscriber.left_at or now
    elif confirmed and subscriber.state != State.PENDING:
        subscriber.consent = subscriber.consent or Subscriber.Consent.IMPORT
        subscriber.confirmed_at = subscriber.confirmed_at or now
        subscriber.next_due_at = next_due(subscriber)
    else:
        subscriber.state = State.PENDING
        subscriber.consent = ""
        subscriber.confirmed_at = subscriber.resumes_at = None
        subscriber.invited_at = now
        # Their time to confirm runs from this, however long ago they signed up elsewhere.
        subscriber.created_at = max(subscriber.created_at, now - timedelta(days=1))
