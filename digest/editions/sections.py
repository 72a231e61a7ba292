"""Picks under headings: the editor's, each interest in the order of its best paper, and what is trending."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from digest.editions.models import Pick
from digest.papers.text import shorten

HEADING_LENGTH = 80
_HEADINGS = {
    Pick.Reason.LIKE: "Based on your likes",
    Pick.Reason.AUTHOR: "Authors you follow",
    Pick.Reason.TRENDING: "Trending",
    Pick.Reason.EDITOR: "Pinned for everyone",
}
_PLACES: dict[str, int] = {Pick.Reason.EDITOR: -1, Pick.Reason.TRENDING: 1}


@dataclass(frozen=True)
class Section:
    heading: str
    picks: list[Pick]


def sections_of(picks: Iterable[Pick]) -> list[Section]:
    groups: dict[tuple[str, str], list[Pick]] = defaultdict(list)
    for pick in sorted(picks, key=lambda pick: (_PLACES.get(pick.reason, 0), pick.position)):
        groups[pick.reason, pick.because_of if pick.reason == Pick.Reason.INTEREST else ""].append(pick)
    return [Section(_heading(*key), own) for key, own in groups.items()]


def _heading(reason: str, interest: str) -> str:
    if not interest:
        return _HEADINGS.get(Pick.Reason(reason), "Your interests")
    # "mRNA vaccines" keeps its small first letter.
    first_word = interest.partition(" ")[0]
    return shorten(interest[0].upper() + interest[1:] if first_word.islower() else interest, HEADING_LENGTH)
