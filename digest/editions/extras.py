"""What comes in a digest outside its size: the catches of the reader's watches, and what their labs shared."""

from collections.abc import Mapping, Sequence

from digest.editions.lab_picks import add_credit
from digest.editions.models import Pick
from digest.labs.models import Share
from digest.watches.waiting import Caught

# A pick's position is a small integer. This is about a month of arXiv, and the rest wait for the next digest.
MOST_CATCHES = 30_000


def add_catches(picks: Mapping[int, list[Pick]], caught: Mapping[int, Caught]) -> None:
    for reader_id, own in caught.items():
        for catch in own.untold[:MOST_CATCHES]:
            words = {"because_of": catch.row.heading, "matched_words": catch.sentence or catch.printed_name}
            _add(picks[reader_id], catch.paper_id, Pick.Reason.WATCH, **words)


def add_shares(picks: Mapping[int, list[Pick]], shared: Mapping[int, Sequence[Share]]) -> None:
    for reader_id, own in shared.items():
        held = {pick.paper_id for pick in picks[reader_id]}
        for share in own:
            if share.paper_id not in held:
                add_credit(_add(picks[reader_id], share.paper_id, Pick.Reason.LAB, share=share), share)


def _add(picks: list[Pick], paper_id: int, reason: Pick.Reason, **fields: object) -> Pick:
    picks.append(Pick(paper_id=paper_id, position=len(picks) + 1, reason=reason, **fields))
    return picks[-1]
