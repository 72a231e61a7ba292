"""Reading and writing the record of what was told.

A paper with two reasons has two picks, and stays in a waiting mail for as long as either stands. When the reader
changes their own list, the mail is made again instead (`remaking.py`), since other papers may now belong in it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import Any

from django.db.models import F, QuerySet

from digest.outbox.models import NEVER_SENT
from digest.plumbing.bulk_inserts import insert_rows
from digest.told.models import Pick

_COLUMNS = "delivery_id", "post_id", "edition_id", "paper_id", "position", "reason", "reference", "matched_words"


def mailed_picks() -> QuerySet[Pick]:
    """The picks of all mail, each with its `reader_id`."""
    return Pick.objects.annotate(reader_id=F("delivery__subscriber"))  # type: ignore[no-redef]


def told_picks() -> QuerySet[Pick]:
    """The picks of the mail that has gone or is waiting. Mail that never went out gives its papers back."""
    return mailed_picks().exclude(delivery__state__in=NEVER_SENT).order_by()


def told_to(reader_ids: Collection[int | None], papers: Any) -> dict[int | None, set[int]]:
    """The ids of those of the papers that each reader was told of in any mail, by the reader's id."""
    told: dict[int | None, set[int]] = defaultdict(set)
    picks = told_picks().filter(delivery__subscriber__in=set(reader_ids) - {None}, paper__in=papers)
    for reader_id, paper_id in picks.values_list("delivery__subscriber", "paper"):
        told[reader_id].add(paper_id)
    return told


def store_picks(picks: Iterable[Pick]) -> None:
    insert_rows(Pick._meta.db_table, _COLUMNS, map(attrgetter(*_COLUMNS), picks))
