"""What comes in a digest outside its size: the catches of the reader's watches, and what their labs shared."""

from collections.abc import Mapping, Sequence

from digest.editions.models import Pick
from digest.labs.models import Share
from digest.labs.sharing import credit_for
from digest.watches.waiting import Caught

# The rest wait for the next digest.
MOST_CATCHES = 300


def add_catches(picks: Mapping[int, list[Pick]], caught: Mapping[int, Caught]) -> None:
    for reader_id, own in caught.items():
        for catch in own.untold[:MOST_CATCHES]:
            _add(picks[reader_id], catch.paper_id, Pick.Reason.WATCH, catch.watch.name, catch.sentence)


def add_shares(picks: Mapping[int, list[Pick]], shared: Mapping[int, Sequence[Share]]) -> None:
    for reader_id, own in shared.items():
        held = {pick.paper_id for pick in picks[reader_id]}
        for share in own:
            if share.paper_id not in held:
                _add(picks[reader_id], share.paper_id, Pick.Reason.LAB, credit_for(share), share.comment)


def _add(picks: list[Pick], paper_id: int, reason: Pick.Reason, because_of: str, words: str) -> None:
    picks.append(
        Pick(paper_id=paper_id, position=len(picks) + 1, reason=reason, because_of=because_of, matched_words=words)
    )
