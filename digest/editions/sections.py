"""How a digest is laid out: an opening that counts each interest's matches, and then the picks under headings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from accounts.models import Subscriber
from digest.editions.links import matches_path
from digest.editions.section_kind import RowNames, as_heading
from digest.editions.section_kinds import section_kinds
from digest.papers.catalogue import WEEK
from digest.rendering.links import path_of
from digest.rendering.wording import short_date
from digest.told.models import Edition, Pick

# So many papers come first, in full.
BEST = 3
# Of an interest's name in the opening.
NAME_LENGTH = 40
_POSITION = attrgetter("position")
# What a digest calls the time since the last, while that is about as long as its schedule says.
_PERIODS = {"daily": ("today", timedelta(days=1)), "weekly": ("this week", timedelta(days=7))}


class MatchCount(NamedTuple):
    """An entry of `Edition.match_counts`, with its row's name, which is empty if the row is gone."""

    key: str
    new: int
    without_room: int
    name: str


@dataclass(frozen=True)
class Section:
    heading: str
    picks: list[Pick]
    more_words: str = ""
    more_path: str = ""
    template: str = ""
    is_of_the_best: bool = False
    # An earlier section, of the best papers, has the same heading.
    is_continued: bool = False

    @property
    def shown_heading(self) -> str:
        return f"{self.heading}, continued" if self.is_continued else self.heading


@dataclass(frozen=True)
class Overview:
    # The name, the count and the page of each interest that has matches, and whether it has a section.
    matched: list[tuple[str, str, str, bool]]
    unmatched: list[str]
    period: str
    # No new paper has matched, and the interests' papers are from the days before.
    has_only_older: bool
    # After an absence: the days that it covers, and the page for catching up.
    span: str = ""
    catch_up_path: str = ""
    has_catches: bool = False

    @property
    def about_older(self) -> str:
        """What is said if it has only older papers for the interests."""
        older = "are the best papers that earlier digests had no room for."
        if self.has_catches:
            return f"The new papers come first. Your other interests have nothing new {self.period}, so next {older}"
        return f"Nothing new has matched your interests {self.period}. Here {older}"


def counts_of(edition: Edition, rows: RowNames | None = None) -> list[MatchCount]:
    rows = rows or RowNames([edition.subscriber_id])
    return [
        MatchCount(key, new, more, rows.name_of(edition.subscriber_id, key)) for key, new, more in edition.match_counts
    ]


def sections_of(picks: Iterable[Pick], counts: Sequence[MatchCount] = (), token: str = "") -> list[Section]:
    """Group worded picks under their headings, in the order of their kinds' places. `token` is the web copy's."""
    kinds = section_kinds()
    groups: dict[tuple[str, str], list[Pick]] = defaultdict(list)
    for pick in sorted(picks, key=_POSITION):
        groups[pick.reason, pick.wording.heading].append(pick)
    with_more = {one.key: number for number, one in enumerate(counts) if one.name and one.without_room}
    sections = []
    for (reason, heading), own in sorted(groups.items(), key=lambda group: kinds[group[0][0]].place):
        kind = kinds[reason]
        if reason == "interest" and (number := with_more.get(own[0].reference)) is not None:
            more = f"{counts[number].without_room:,} more", matches_path(token, number)
        else:
            more = (kind.more[0], path_of(kind.more[1])) if kind.more else ("", "")
        sections.append(Section(heading, own, *more, kind.template))
    return sections


def best_first(sections: Sequence[Section]) -> list[Section]:
    """The sections as a digest shows them: the best papers in their order, each under its heading, and then the rest.

    A section's link to more papers stands where its last paper does.
    """
    cards = [(pick, section) for section in sections if not section.template for pick in section.picks]
    best = sorted(cards, key=lambda card: card[0].position)[:BEST]
    taken = {pick.position for pick, _ in best}
    first = []
    for section, run in groupby(best, key=lambda card: card[1]):
        picks = [pick for pick, _ in run]
        more_path = section.more_path if picks[-1] is section.picks[-1] else ""
        first.append(Section(section.heading, picks, section.more_words, more_path, is_of_the_best=True))
    rest = [
        one if one.template else replace(one, picks=[pick for pick in one.picks if pick.position not in taken])
        for one in sections
    ]
    headings = {section.heading for section in first}
    return first + [replace(one, is_continued=True) if one.heading in headings else one for one in rest if one.picks]


def overview_of(
    edition: Edition, reader: Subscriber, counts: Sequence[MatchCount], picks: Iterable[Pick], token: str
) -> Overview:
    standing = [(number, one) for number, one in enumerate(counts) if one.name]
    shown = list(picks)
    with_section = {pick.reference for pick in shown if pick.reason == "interest"}
    has_catches = any(pick.reason == Pick.Reason.WATCH for pick in shown)
    matched = [
        (
            as_heading(one.name, NAME_LENGTH),
            f"{one.new:,}",
            matches_path(token, number),
            one.key in with_section and one.without_room > 0,
        )
        for number, one in standing
        if one.new
    ]
    unmatched = [as_heading(one.name, NAME_LENGTH) for _, one in standing if not (one.new or one.key in with_section)]
    has_only_older = bool(standing and with_section and not matched)
    if edition.first_day and edition.covers_an_absence:
        zone = reader.schedule.zone
        span = f"{short_date(edition.first_day)} to {short_date(edition.created_at.astimezone(zone).date())}"
        # The counts are of what is new, and the days reach a little further back.
        new_since = edition.new_since.astimezone(zone).date() if edition.new_since else edition.first_day
        first = short_date(max(edition.first_day, new_since))
        catch_up = f"/edition/{token}/catch-up"
        return Overview(matched, unmatched, f"since {first}", has_only_older, span, catch_up, has_catches)
    return Overview(matched, unmatched, _period_of(edition, reader), has_only_older, has_catches=has_catches)


def _period_of(edition: Edition, reader: Subscriber) -> str:
    if edition.new_since is None:
        # A first digest covers a week, however often the later ones come.
        reach = edition.created_at.date() - (edition.first_day or edition.created_at.date())
        return _PERIODS["weekly" if edition.sequence == 1 or reach >= WEEK else edition.frequency][0]
    words, interval = _PERIODS[edition.frequency]
    if abs(edition.created_at - edition.new_since - interval) < interval / 2:
        return words
    return f"since {short_date(edition.new_since.astimezone(reader.schedule.zone).date())}"


def by_cards(picks: Iterable[Pick]) -> tuple[list[Pick], list[Pick]]:
    """The picks that are shown as cards, and those whose section has a template of its own."""
    kinds = section_kinds()
    listed = list(picks)
    return [one for one in listed if not kinds[one.reason].template], [
        one for one in listed if kinds[one.reason].template
    ]
