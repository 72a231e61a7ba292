"""Work out what is said of picks, from the rows, shares, pins and likes that they refer to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy

from digest.citing.finding import Cited, cited_by
from digest.citing.lines import line_for, own_paper_line
from digest.editions.section_kind import RowNames
from digest.editions.section_kinds import section_kinds
from digest.language_model.answers import lines_for
from digest.told.models import Pick
from digest.watches.models import Catch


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
    complete_cards(listed)
    return listed


def complete_cards(picks: Sequence[Pick]) -> None:
    """Add to the picks' wording what a card says whatever its reason."""
    say_what_is_cited(picks)
    lines = lines_for({(pick.reader_id, pick.paper_id) for pick in picks if pick.reader_id})
    for pick in picks if lines else ():
        if line := lines.get((pick.reader_id, pick.paper_id)):
            pick.wording = pick.wording._replace(machine_line=line.text, language=line.language)


def say_what_is_cited(picks: Sequence[Pick]) -> None:
    """Add to the wording of each card which of its reader's papers it cites. A post to a chat has no reader."""
    kinds = section_kinds()
    cards = [((pick.reader_id, pick.paper_id), pick) for pick in picks if not kinds[pick.reason].template]
    by_a_like = {offer for offer, pick in cards if pick.reason == Pick.Reason.LIKE}
    found = cited_by({offer for offer, _ in cards if offer[0]}, by_a_like)
    for offer, pick in cards:
        catch = pick.wording.details
        if isinstance(catch, Catch) and catch.cited_title:
            pick.wording = pick.wording._replace(remark="", cites=own_paper_line(catch.cited_title))
        if offer in found and (found[offer].own or not pick.wording.cites):
            add_line(pick, found[offer])


def add_line(pick: Pick, cited: Cited) -> None:
    """The line takes the place of a remark that would name the same paper again."""
    is_by_a_like = pick.reason == Pick.Reason.LIKE
    line, titles = line_for(cited, pick.reference if is_by_a_like else "")
    is_repeat = is_by_a_like and pick.wording.because_of in titles
    pick.wording = pick.wording._replace(cites=line, remark="" if is_repeat else pick.wording.remark)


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
    cites = next((pick.wording.cites for pick in reversed(standing) if pick.wording.cites), "")
    leader.wording = leader.wording._replace(why=why, comment=comment, cites=cites)
    return leader
