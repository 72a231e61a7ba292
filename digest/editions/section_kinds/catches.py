"""The papers that a reader's watches have caught."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from accounts.models import Subscriber
from digest.editions.section_kind import RowNames, SectionKind, offered
from digest.feedback.models import Followed
from digest.told.models import Pick, Wording
from digest.watches.models import Catch
from digest.watches.waiting import caught_for, ruled_out

# A pick's position is a small integer. This is about a month of arXiv, and the rest wait for the next digest.
MOST_CATCHES = 30_000
# The start of the key of a row that follows citations.
CITING_ROW = f"{Followed.Kind.CITING}-"


def _offer(readers: Sequence[Subscriber], made_at: datetime) -> Iterator[Pick]:
    for reader_id, caught in caught_for([reader.pk for reader in readers], made_at).items():
        for catch in caught.untold[:MOST_CATCHES]:
            yield offered(reader_id, catch.paper_id, catch.watch.key)


def _word(picks: Sequence[Pick], _: RowNames) -> Iterator[Wording]:
    """A pick that stands has its catch as its details."""
    stored = Followed.objects.filter(subscriber__in={pick.reader_id for pick in picks})
    rows = stored.select_related("topic", "collection").defer("vectors").in_bulk()
    found = list(Catch.objects.filter(watch__in=stored, paper__in={pick.paper_id for pick in picks}))
    # A row may have been added between the two queries.
    found = [catch for catch in found if catch.watch_id in rows]
    for catch in found:
        catch.watch = rows[catch.watch_id]
    unwanted = set(ruled_out([catch for catch in found if catch.watch.without]))
    catches = {(one.watch.subscriber_id, one.watch.key, one.paper_id): one for one in found if one not in unwanted}
    headings = {(row.subscriber_id, row.key): row.heading for row in rows.values()}
    for pick in picks:
        heading = headings.get((pick.reader_id, pick.reference), "Caught by a watch")
        one = catches.get((pick.reader_id, pick.reference, pick.paper_id))
        yield Wording(heading, heading, one.remark if one else "", because_of=heading, stands=bool(one), details=one)


def _frees_place(pick: Pick) -> bool:
    """A paper that cites the reader is ranked too, or that would cost it its place among the best."""
    return not pick.reference.startswith(CITING_ROW)


CATCHES = SectionKind(reason=Pick.Reason.WATCH.value, offer=_offer, word=_word, place=-1, frees_place=_frees_place)
