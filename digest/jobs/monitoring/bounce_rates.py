"""Bounces and complaints as shares of the mail, against what providers put up with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from digest.jobs.daily_figures import Figures, stored_days
from digest.jobs.monitoring.problem import Problem

# Digests are weekly, so a shorter span would swing with the weekday.
WINDOW = 7
# Below these, a rate is one person's doing.
FEWEST_MESSAGES = 100
FEWEST_REPORTS = 3


@dataclass(frozen=True)
class Limit:
    figure: str
    percent: float
    whose: str
    remedy: str


BOUNCES = Limit("bounces", 5, "Amazon SES reviews an account", "If a list was imported, pause sending and clean it.")
COMPLAINTS = Limit(
    "complaints", 0.3, "Gmail and Yahoo refuse a sender", "Invite imported readers; do not subscribe them."
)


def tried(figures: Figures) -> int:
    return figures["sent"] + figures["failed"] + figures["unknown"]


def total(days: Iterable[Figures]) -> Figures:
    return sum(days, Figures())


def rates_over_their_limits() -> Iterator[Problem]:
    week = total(stored_days(WINDOW).values())
    for limit in (BOUNCES, COMPLAINTS):
        if tried(week) >= FEWEST_MESSAGES and week[limit.figure] >= FEWEST_REPORTS:
            percent = 100 * week[limit.figure] / tried(week)
            text = f"{limit.figure.capitalize()} are {percent:.2f}% of this week's mail"
            if percent >= limit.percent:
                yield Problem(f"{limit.figure}-rate", f"{text}; {limit.whose} at {limit.percent}%. {limit.remedy}")
