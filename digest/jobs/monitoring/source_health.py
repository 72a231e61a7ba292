"""When each source last gave papers, and whether its silence is a weekend or a fault."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils import timezone

from accounts.models import Subscriber
from digest.jobs.monitoring.problem import HOURS, Problem
from digest.papers.catalogue import recent_papers
from digest.papers.configured_sources import SOURCES, SourceKind, all_sources
from digest.papers.models import SourceState
from digest.papers.pubmed_access import may_readers_query
from digest.plumbing.setbacks import put_off_until
from digest.rendering.wording import ago, clock_time, long_date

# arXiv closes for a day or two around holidays.
WORKING_DAYS_OF_A_HOLIDAY = 2
_NO_SOURCE = "None is on, so papers come only from import_papers."


@dataclass(frozen=True)
class SourceHealth:
    label: str
    text: str
    problem: Problem | None
    is_feed: bool


def health_of_sources() -> Iterator[SourceHealth]:
    kinds = all_sources()
    if not (kinds or may_readers_query()):
        yield SourceHealth("Sources", _NO_SOURCE, _problem_of_having_none(), is_feed=False)
    states = SourceState.objects.in_bulk(kinds)
    for name, kind in kinds.items():
        state = states.get(name) or SourceState(name=name)
        text = f"{_last_papers(state, kind)} {_last_fetch(state)}".strip()
        yield SourceHealth(kind.label, text, _problem(state, kind), is_feed=name not in SOURCES)


def _problem_of_having_none() -> Problem | None:
    """A site may live on imported files, so it is a problem only once there is nothing to pick from."""
    if recent_papers().exists() or not Subscriber.objects.filter(state=Subscriber.State.ACTIVE).exists():
        return None
    text = "No source is on and no paper is new, so readers get nothing. Press “Choose sources” on the dashboard."
    return Problem("no-source", text, HOURS)


def _missed_days(kind: SourceKind, newest_day: date, today: date) -> int:
    """How many working days the source has missed. Today does not count, since its list may be still to come."""
    return sum(
        (newest_day + timedelta(days)).weekday() in kind.open_days for days in range(1, (today - newest_day).days)
    )


def _last_papers(state: SourceState, kind: SourceKind) -> str:
    today = timezone.now().date()
    day = state.newest_day
    if day is None:
        return "No papers yet."
    if day == today:
        return "Gave papers today."
    last = f"Last gave papers on {long_date(day)}"
    missed = _missed_days(kind, day, today)
    if state.error or missed > WORKING_DAYS_OF_A_HOLIDAY or not kind.open_days:
        return f"{last}."
    if missed:
        return f"{last}; it may be closed for a holiday."
    return (
        f"{last}; today's are to come." if today.weekday() in kind.open_days else f"{last}; it lists none at weekends."
    )


def _last_fetch(state: SourceState) -> str:
    if state.fetching_since:
        return f"A fetch is under way, and last moved on {ago(state.fetching_since)}."
    if state.error:
        return "The last fetch failed."
    return f"Checked {ago(state.succeeded_at)}." if state.succeeded_at else ""


def _problem(state: SourceState, kind: SourceKind) -> Problem | None:
    label = kind.label
    today = timezone.now().date()
    if state.error:
        retry_at = put_off_until(state.name) or max(state.next_fetch_at, timezone.now())
        remedy = f"It is tried again at {clock_time(retry_at)}; if this lasts, run: inbox-papers doctor"
        return Problem(f"source-{state.name}", f"{label} cannot be fetched: {state.error.rstrip('.')}. {remedy}", HOURS)
    if not (state.newest_day and state.succeeded_at):
        return None
    missed = _missed_days(kind, state.newest_day, min(today, state.succeeded_at.date()))
    if missed > WORKING_DAYS_OF_A_HOLIDAY:
        remedy = "Compare its own site, and look under Fetch problems."
        return Problem(
            f"quiet-{state.name}", f"{label} answers, but has had no papers for {missed} working days. {remedy}"
        )
    return None
