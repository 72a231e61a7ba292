"""Add the people in a subscriber list. An import never revives or reconfigures someone already here."""

from dataclasses import dataclass, field
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts.csv_rows import read_subscriber
from accounts.csv_table import read_rows
from accounts.erasure import erased_among
from accounts.models import Subscriber, Topic
from accounts.states import LEFT, activate

BATCH = 900
State = Subscriber.State
# Where rows disagree about one address, the one that allows the least mail wins.
_CAUTION = [State.ACTIVE, State.PENDING, State.PAUSED, State.BOUNCED, State.UNSUBSCRIBED]


@dataclass
class ImportPlan:
    new: list[Subscriber] = field(default_factory=list)
    # Already here, and the file says that they left.
    leaving: list[Subscriber] = field(default_factory=list)
    known: int = 0
    repeated: int = 0
    # They had themselves deleted.
    erased: int = 0
    problems: list[str] = field(default_factory=list)


def plan_import(path: Path, confirmed: bool) -> ImportPlan:
    """Read the whole file and say what importing it would do. Writes nothing."""
    plan, now = ImportPlan(), timezone.now()
    listed = _read_list(path, plan)
    for start in range(0, len(listed), BATCH):
        batch = listed[start : start + BATCH]
        present = Subscriber.objects.in_bulk([row.email for row in batch], field_name="email")
        erased = erased_among(row.email for row in batch)
        for row in batch:
            existing = present.get(row.email)
            if row.email in erased:
                plan.erased += 1
            elif existing is None:
                _settle_state(row, confirmed)
                plan.new.append(row)
            elif row.state in LEFT and existing.state not in LEFT:
                existing.state, existing.left_at = row.state, now
                plan.leaving.append(existing)
            else:
                plan.known += 1
    return plan


@transaction.atomic
def apply_import(plan: ImportPlan) -> None:
    # An interest spelled like a curated topic is that topic.
    topics = {topic.name.casefold(): topic.pk for topic in Topic.objects.all()}
    chosen = []
    for subscriber in plan.new:
        chosen.append([topics[name] for name in map(str.casefold, subscriber.interests) if name in topics])
        subscriber.interests = [phrase for phrase in subscriber.interests if phrase.casefold() not in topics]
    Subscriber.objects.bulk_create(plan.new, batch_size=BATCH)
    link = Subscriber.topics.through
    link.objects.bulk_create(
        (link(subscriber_id=row.pk, topic_id=pk) for row, pks in zip(plan.new, chosen, strict=True) for pk in pks),
        batch_size=BATCH,
    )
    Subscriber.objects.bulk_update(plan.leaving, ["state", "left_at"], batch_size=BATCH)


def _read_list(path: Path, plan: ImportPlan) -> list[Subscriber]:
    by_address: dict[str, Subscriber] = {}
    for line, row in read_rows(path):
        try:
            subscriber = read_subscriber(row)
        except ValidationError as error:
            plan.problems.append(f"line {line}: {error.messages[0]}")
            continue
        first = by_address.setdefault(subscriber.email, subscriber)
        if first is not subscriber:
            plan.repeated += 1
            first.state = max(State(first.state), State(subscriber.state), key=_CAUTION.index)
    return list(by_address.values())


def _settle_state(subscriber: Subscriber, confirmed: bool) -> None:
    claimed = subscriber.state
    if claimed in LEFT:
        subscriber.left_at = subscriber.created_at
    elif confirmed and claimed != State.PENDING:
        activate(subscriber, Subscriber.Consent.IMPORT, subscriber.created_at)
        subscriber.state = claimed
    else:
        subscriber.state = State.PENDING
