"""All that goes into the editions of a batch of readers. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from accounts.models import Subscriber
from digest.editions import picking
from digest.editions.due import Round
from digest.editions.extras import add_catches, add_shares
from digest.editions.follow_ups import follow_ups_for
from digest.editions.models import FollowUp, Note, Pick
from digest.editions.pins_and_notes import add_pins, notes_for
from digest.labs.sharing import news_from_labs
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.watches.waiting import caught_for


@dataclass(frozen=True)
class Contents:
    picks: list[Pick]
    follow_ups: list[FollowUp]
    note: Note | None = None
    first_day: date | None = None
    match_counts: list[tuple[str, int]] = field(default_factory=list)

    @property
    def is_worth_sending(self) -> bool:
        return bool(self.picks or self.follow_ups)


def contents_for(this_round: Round, readers: Sequence[Subscriber]) -> dict[int, Contents]:
    first_days = this_round.first_days(readers)
    picks = {reader.pk: picking.Picked() for reader in readers}
    caught = caught_for(list(picks))
    shared = news_from_labs(list(picks))
    if recent_papers(LONGEST_LOOK_BACK).exists():
        without = {reader_id: set(own.paper_ids) for reader_id, own in caught.items()}
        for reader_id, shares in shared.items():
            without.setdefault(reader_id, set()).update(share.paper_id for share in shares)
        picks = picking.pick_for(readers, first_days, this_round.is_early, without)
    add_catches(picks, caught)
    add_shares(picks, shared)
    add_pins(readers, picks)
    follow_ups = follow_ups_for(readers)
    notes = notes_for(readers)
    return {
        reader.pk: Contents(
            picks[reader.pk], follow_ups[reader.pk], notes.get(reader.pk), first_day, picks[reader.pk].match_counts
        )
        for reader, first_day in zip(readers, first_days, strict=True)
    }
