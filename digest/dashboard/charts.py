"""The dashboard's charts and top lists."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import cycle

from django.db.models import Count, F
from django.utils import timezone

from accounts.models import Subscriber, Topic
from digest.dashboard.chart_geometry import Plot, Series
from digest.feedback.models import Vote
from digest.jobs.daily_figures import OTHER_SOURCE, Figures, count_day, stored_days
from digest.jobs.monitoring import bounce_rates
from digest.papers.catalogue import WEEK, papers_in_order
from digest.papers.configured_sources import SOURCES
from digest.papers.fetching import FEEDS
from digest.papers.models import Paper

# Days shown, and days to a bar.
SPANS = {"month": (30, 1), "quarter": (91, 7), "year": (364, 7)}
TOP = 8
_OUTCOMES = {
    "sent": ("main", ["sent"]),
    "waiting": ("second", ["queued", "sending", "deferred"]),
    "failed": ("bad", ["failed"]),
    "unknown": ("doubt", ["unknown"]),
    "cancelled": ("grey", ["cancelled"]),
}
_SOURCE_COLOURS = ("doubt", "main", "second", "third", "bad")


@dataclass
class Charts:
    span: str

    @cached_property
    def days(self) -> dict[date, Figures]:
        """The figures for each day of the span, with a week more at the start for the first rates."""
        today = timezone.now().date()
        return stored_days(SPANS[self.span][0] + bounce_rates.WINDOW) | {today: count_day(today)}

    def plots(self) -> list[Plot]:
        subscribers = [self.days[last]["subscribers"] for last in self._ends]
        line = [Series("subscribers", "main", subscribers)]
        papers = {kind.label: [f"papers-{name}"] for name, kind in SOURCES.items()} | {"journals": [f"papers-{FEEDS}"]}
        by_source = {name: (colour, papers[name]) for name, colour in zip(papers, cycle(_SOURCE_COLOURS))}
        weeks = self._totals(bounce_rates.WINDOW)
        weeks_of_mail = [*weeks[:-1], bounce_rates.this_week()]
        return [
            Plot("Subscribers", f"{subscribers[-1]:,}", self._labels, line, is_line=True),
            self._bars("Sign-ups confirmed", {"confirmed": ("main", ["confirmed"])}),
            self._bars("Unsubscribes", {"left": ("bad", ["unsubscribed"])}),
            self._bars("Deliveries", _OUTCOMES),
            *(
                self._rate(limit.figure.capitalize(), limit.figure, weeks_of_mail, bounce_rates.tried, limit.percent)
                for limit in (bounce_rates.BOUNCES, bounce_rates.COMPLAINTS)
            ),
            self._bars("New papers", by_source | {"other": ("grey", [f"papers-{OTHER_SOURCE}"])}),
            self._rate("Likes among votes", "likes", weeks, lambda week: week["votes"], None),
        ]

    @cached_property
    def _ends(self) -> list[date]:
        step = SPANS[self.span][1]
        return list(self.days)[bounce_rates.WINDOW + step - 1 :: step]

    @cached_property
    def _labels(self) -> list[str]:
        prefix = "Week to " if SPANS[self.span][1] > 1 else ""
        return [f"{prefix}{day.day} {day:%b}" for day in self._ends]

    def _totals(self, length: int) -> list[Figures]:
        return [bounce_rates.total(self.days[end - timedelta(age)] for age in range(length)) for end in self._ends]

    def _bars(self, title: str, parts: dict[str, tuple[str, list[str]]]) -> Plot:
        bars = self._totals(SPANS[self.span][1])
        values = {name: [sum(bar[figure] for figure in parts[name][1]) for bar in bars] for name in parts}
        shown = [name for name in parts if any(values[name])] or list(parts)[:1]
        series = [Series(name, parts[name][0], values[name]) for name in shown]
        return Plot(title, f"{sum(map(sum, values.values())):,}", self._labels, series, has_legend=len(parts) > 1)

    def _rate(
        self, title: str, figure: str, weeks: list[Figures], whole: Callable[[Figures], int], limit: float | None
    ) -> Plot:
        shares = [100 * week[figure] / whole(week) if whole(week) else None for week in weeks]
        headline = "–" if shares[-1] is None else f"{shares[-1]:.{2 if limit else 0}f}%"
        series = [Series(figure, "main", shares)]
        return Plot(f"{title}, over 7 days", headline, self._labels, series, True, "%", limit, least_top=limit or 100)


def top_topics() -> list[tuple[Topic, int]]:
    """The topics with the most active subscribers, each with its count.

    Those who are not active are fewer, and so are counted apart and taken off.
    """
    links = Subscriber.topics.through.objects.values_list("topic").annotate(rows=Count("*")).order_by()
    others = Subscriber.objects.filter(state__in=set(Subscriber.State.values) - {Subscriber.State.ACTIVE})
    counts = dict(links)
    inactive = dict(links.filter(subscriber__in=others))
    rows = [(topic, counts.get(topic.pk, 0) - inactive.get(topic.pk, 0)) for topic in Topic.objects.only("name")]
    return [row for row in sorted(rows, key=lambda row: -row[1])[:TOP] if row[1] > 0]


def top_papers() -> list[tuple[Paper, int]]:
    """The papers with the most likes this week, each with its count."""
    likes = Vote.objects.filter(created_at__gt=timezone.now() - WEEK, is_imported=False, liked=True)
    # "+ 0" keeps the database on the index by day.
    counted = likes.values_list(F("paper") + 0).annotate(likes=Count("*")).order_by("-likes")
    counts = {pk: count for pk, count in counted[: TOP + 1] if pk}
    return [(paper, counts[paper.pk]) for paper in papers_in_order(list(counts))[:TOP]]
