"""When each source last gave papers, and whether its silence is a weekend or a fault."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils import timezone

from digest.dashboard.problem import HOURS, Problem, ago
from digest.papers.configured_sources import SOURCES, enabled_sources
from digest.papers.models import SourceState

SATURDAY = 5
# arXiv closes for a day or two around holidays.
WORKING_DAYS_OF_A_HOLIDAY = 2


@dataclass(frozen=True)
class SourceHealth:
    label: str
    text: str
    problem: Problem | None = None


def health_of_sources() -> Iterator[SourceHealth]:
    states = SourceState.objects.in_bulk(enabled_sources())
    for name in enabled_sources():
        state = states.get(name) or SourceState(name=name)
        yield SourceHealth(SOURCES[name].label, f"{_last_papers(state)} {_last_fetch(state)}".strip(), _problem(state))


def missed_working_days(newest_day: date, today: date) -> int:
    """Today does not count, since its list may be still to come."""
    return sum((newest_day + timedelta(days)).weekday() < SATURDAY for days in range(1, (today - newest_day).days))


def _last_papers(state: SourceState) -> str:
    today, day = timezone.now().date(), state.newest_day
    if day is None:
        return "No papers yet."
    if day == today:
        return "Gave papers today."
    last, missed = f"Last gave papers on {day:%A} {day.day} {day:%B}", missed_working_days(day, today)
    if state.error or missed > WORKING_DAYS_OF_A_HOLIDAY:
        return f"{last}."
    if missed:
        return f"{last}; it may be closed for a holiday."
    return f"{last}; it lists none at weekends." if today.weekday() >= SATURDAY else f"{last}; today's are to come."


def _last_fetch(state: SourceState) -> str:
    if state.fetching_since:
        return f"A fetch began {ago(state.fetching_since)}."
    if state.error:
        return "The last fetch failed."
    return f"Checked {ago(state.succeeded_at)}." if state.succeeded_at else ""


def _problem(state: SourceState) -> Problem | None:
    label, today = SOURCES[state.name].label, timezone.now().date()
    if state.error:
        remedy = f"It is tried again at {state.next_fetch_at:%H:%M} UTC; if this lasts, run: inbox-papers doctor"
        return Problem(f"source-{state.name}", f"{label} cannot be fetched: {state.error.rstrip('.')}. {remedy}", HOURS)
    if not (state.newest_day and state.succeeded_at):
        return None
    missed = missed_working_days(state.newest_day, min(today, state.succeeded_at.date()))
    if missed > WORKING_DAYS_OF_A_HOLIDAY:
        remedy = "Compare its own site, and look under Fetch problems."
        return Problem(
            f"quiet-{state.name}", f"{label} answers, but has had no papers for {missed} working days. {remedy}"
        )
    return None
