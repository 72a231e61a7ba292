"""How a digest is laid out: an opening that counts each interest's matches, and then the picks under headings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

from accounts.models import Subscriber
from digest.editions.links import matches_path
from digest.editions.models import REASON_LENGTH, Edition, Pick
from digest.papers.text import shorten
from digest.rendering.links import path_of
from digest.rendering.wording import by_initials, listed, short_date

HEADING_LENGTH = 80
BEST = 3
# More interests than this are run together, under shorter names.
MOST_LINES = 6
RUN_IN_LENGTH = 40
_HEADINGS: dict[str, str] = {
    Pick.Reason.LIKE: "Based on your likes",
    Pick.Reason.AUTHOR: "Authors you follow",
    Pick.Reason.TRENDING: "Trending",
    Pick.Reason.EDITOR: "Pinned for everyone",
    Pick.Reason.LAB: "From your lab",
    # One that has been removed, and has taken its name with it.
    Pick.Reason.WATCH: "Caught by a watch",
}
_PLACES: dict[str, int] = {Pick.Reason.EDITOR: -2, Pick.Reason.WATCH: -1, Pick.Reason.LAB: 1, Pick.Reason.TRENDING: 2}
# The words and the route of the link at a section's end.
_MORE: dict[str, tuple[str, str]] = {
    Pick.Reason.LIKE: ("More for you", "my-page"),
    Pick.Reason.AUTHOR: ("More for you", "my-page"),
    Pick.Reason.TRENDING: ("More on the front page", "home"),
    Pick.Reason.LAB: ("Your lab", "my-labs"),
}
# An enum's member is slow to look up, and these are compared with every pick of every reader.
_INTEREST = str(Pick.Reason.INTEREST)
_NAMING = (str(Pick.Reason.LIKE), str(Pick.Reason.AUTHOR))
_WATCH = str(Pick.Reason.WATCH)
_LAB = str(Pick.Reason.LAB)
_SELF_NAMED = (_INTEREST, _WATCH)
_POSITION = attrgetter("position")

# As in `Edition.match_counts`: an interest and a number each.
MatchCounts = Sequence[tuple[str, int]]


@dataclass(frozen=True)
class Section:
    heading: str
    picks: list[Pick]
    interest: str = ""
    more_words: str = ""
    more_path: str = ""

    @property
    def entries(self) -> list[tuple[Pick, str]]:
        """Each pick, with what there is to say about its choice that the heading does not."""
        return [(pick, _remark(pick)) for pick in self.picks]


@dataclass(frozen=True)
class Overview:
    # The name, the count and the page of each interest that has matches, and whether it has a section.
    matched: list[tuple[str, str, str, bool]]
    unmatched: list[str]
    period: str
    is_run_in: bool
    # After an absence: the days that it covers, and the page for catching up.
    span: str = ""
    catch_up_path: str = ""


def sections_of(picks: Iterable[Pick], match_counts: MatchCounts = (), token: str = "") -> list[Section]:
    """Group the picks into sections: the editor's, each interest in the order of its best paper, and what is trending.

    `token` is the web copy's.
    """
    groups: dict[tuple[str, str], list[Pick]] = defaultdict(list)
    for pick in sorted(picks, key=_POSITION):
        groups[pick.reason, pick.because_of if pick.reason in _SELF_NAMED else ""].append(pick)
    # A topic and a typed interest may be spelled alike. The one with more matches speaks for both.
    counts: dict[str, tuple[int, int]] = {}
    for number, (interest, count) in enumerate(match_counts):
        if interest not in counts or count > counts[interest][1]:
            counts[interest] = (number, count)
    sections = []
    for reason, interest in sorted(groups, key=lambda key: _PLACES.get(key[0], 0)):
        own = groups[reason, interest]
        heading = _name(interest, HEADING_LENGTH) if interest else _HEADINGS.get(reason, "Your interests")
        number, count = counts.get(interest, (0, 0))
        if count > len(own):
            section = Section(heading, own, interest, f"{count - len(own):,} more", matches_path(token, number))
        elif reason in _MORE:
            words, route = _MORE[reason]
            section = Section(heading, own, interest, words, path_of(route))
        else:
            section = Section(heading, own, interest)
        sections.append(section)
    return sections


def overview_of(edition: Edition, reader: Subscriber, sections: Iterable[Section], token: str) -> Overview:
    is_run_in = sum(count > 0 for _, count in edition.match_counts) > MOST_LINES
    length = RUN_IN_LENGTH if is_run_in else HEADING_LENGTH
    with_section = {section.interest for section in sections}
    matched = []
    unmatched = []
    for number, (interest, count) in enumerate(edition.match_counts):
        if count:
            path = matches_path(token, number)
            matched.append((_name(interest, length), f"{count:,}", path, interest in with_section))
        elif interest not in with_section:
            unmatched.append(_name(interest, RUN_IN_LENGTH))
    if edition.first_day and edition.covers_an_absence(reader):
        first = short_date(edition.first_day)
        span = f"{first} to {short_date(edition.created_at.astimezone(reader.schedule.zone).date())}"
        return Overview(matched, unmatched, f"since {first}", is_run_in, span, f"/edition/{token}/catch-up")
    # A first digest covers a week, however often the later ones come.
    is_daily = reader.frequency == "daily" and not edition.is_welcome
    return Overview(matched, unmatched, "today" if is_daily else "this week", is_run_in)


def best_of(picks: Sequence[Pick]) -> list[Pick]:
    """The first few picks, for the digest's opening.

    There are none if the digest is so short that naming them would only say it twice.
    """
    return sorted(picks, key=_POSITION)[:BEST] if len(picks) > BEST else []


@lru_cache(maxsize=4_000)  # Many readers share a topic.
def _name(interest: str, length: int) -> str:
    # "mRNA vaccines" keeps its small first letter.
    first_word = interest.partition(" ")[0]
    return shorten(interest[0].upper() + interest[1:] if first_word.islower() else interest, length)


def _remark(pick: Pick) -> str:
    if pick.reason == _INTEREST:
        return _mentions(pick.matched_words, pick.because_of)
    if pick.reason == _LAB:
        return f"{pick.why}: “{pick.comment}”" if pick.comment else pick.why
    if pick.reason == _WATCH and pick.matched_words:
        is_author = pick.because_of.startswith("By ")
        return by_initials(pick.matched_words) if is_author else f"Closest to your draft: “{pick.matched_words}”"
    return pick.why if pick.reason in _NAMING else ""


@lru_cache(maxsize=4_000)
def _mentions(matched_words: str, interest: str) -> str:
    phrases = [phrase.strip() for phrase in shorten(matched_words, REASON_LENGTH).split(",") if phrase.strip()]
    if not phrases or sorted(" ".join(phrases).casefold().split()) == sorted(interest.casefold().split()):
        return ""
    return "Mentions " + listed([f"“{phrase}”" for phrase in phrases])
