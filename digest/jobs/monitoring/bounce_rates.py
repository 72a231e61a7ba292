"""Bounces and complaints as shares of the mail, against what providers put up with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from django.utils import timezone

from digest.jobs.daily_figures import Figures, count_mail, reported_mail
from digest.jobs.monitoring.problem import Problem
from digest.outbox.models import Delivery

# Digests are weekly, so a shorter span would swing with the weekday.
WINDOW = 7
# Fewer are one or two people's doing, unless they are most of a small site's mail.
FEWEST_REPORTS = 3


@dataclass(frozen=True)
class Limit:
    figure: str
    percent: float
    whose: str
    remedy: str


BOUNCES = Limit(
    "bounces",
    5,
    "Amazon SES reviews an account",
    "If the mail server was at fault, undo them; if a list was imported, clean it. Settle them in the admin, or with: "
    "inbox-papers sending undo-bounces, or accept-bounces",
)
COMPLAINTS = Limit(
    "complaints",
    0.3,
    "Gmail and Yahoo refuse a sender",
    "Invite imported readers; do not subscribe them. Accept the reports in the admin, under Bounces and complaints.",
)


def tried(figures: Figures) -> int:
    return figures["sent"] + figures["failed"] + figures["unknown"]


def total(days: Iterable[Figures]) -> Figures:
    return sum(days, Figures())


def this_week() -> Figures:
    """The mail of the last seven days, counted now. The charts' present rates and the problems both come from it."""
    return Figures(count_mail(*_week()))


def rates_over_their_limits() -> Iterator[Problem]:
    """A problem for each such rate. It no longer needs a hand once the operator has accepted its reports."""
    reported = reported_mail(*_week())
    if not any(deliveries.exists() for deliveries in reported.values()):
        return
    week = this_week()
    for limit in (BOUNCES, COMPLAINTS):
        count, whole = week[limit.figure], tried(week)
        if not whole or 100 * count / whole < limit.percent:
            continue
        text = f"{limit.figure.capitalize()} are {100 * count / whole:.2f}% of this week's mail, {count:,} of {whole:,}"
        unheeded = reported[limit.figure].filter(is_dismissed=False)
        if (open_count := unheeded.count()) >= FEWEST_REPORTS or 2 * open_count >= whole:
            latest = unheeded.filter(state=Delivery.State.FAILED).order_by("pk").last()
            evidence = f" The latest: {latest.reply.rstrip('.')}." if latest else ""
            yield Problem(
                f"{limit.figure}-rate", f"{text}; {limit.whose} at {limit.percent}%.{evidence} {limit.remedy}"
            )
        else:
            yield Problem(f"{limit.figure}-rate", f"{text}.", patience=None, needs_a_hand=False)


def _week() -> tuple[datetime, datetime]:
    end = datetime.combine(timezone.now().date() + timedelta(days=1), time(), UTC)
    return end - timedelta(days=WINDOW), end
