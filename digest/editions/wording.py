"""Work out what is said of picks, from the rows, shares, pins and likes that they refer to."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy

from digest.editions.section_kind import RowNames
from digest.editions.section_kinds import section_kinds
from digest.told.models import Pick


def worded(picks: Iterable[Pick], rows: RowNames | None = None) -> list[Pick]:
    """The picks, each with its wording. It takes a few queries for each kind, however many picks."""
    listed = list(picks)
    rows = rows or RowNames({pick.reader_id for pick in listed})
    by_reason = defaultdict(list)
    for pick in listed:
        by_reason[pick.reason].append(pick)
    for reason, own in by_reason.items():
        for pick, wording in zip(own, section_kinds()[reason].word(own, rows), strict=True):
            pick.wording = wording
    return listed


def one_for_each_position(picks: Iterable[Pick]) -> list[Pick]:
    """Of worded picks, the one that speaks for each position of each mail, with the others' comments added.

    That is the last whose reason stands, since a digest's ranked picks are added first and its pins last.
    """
    at_position = defaultdict(list)
    for pick in picks:
        at_position[pick.delivery_id, pick.position].append(pick)
    return [own[0] if len(own) == 1 else _speaking_for(own) for own in at_position.values()]


def _speaking_for(picks: list[Pick]) -> Pick:
    standing = [pick for pick in picks if pick.wording.stands] or picks[-1:]
    leader = copy(standing[-1])
    comment = " · ".join(pick.wording.comment for pick in standing if pick.wording.comment)
    why = comment if leader.wording.comment else " · ".join(filter(None, [leader.why, comment]))
    leader.wording = leader.wording._replace(why=why, comment=comment)
    return leader
