"""A reader's list, "Following".

The subjects and topics of which they want the best few are columns of the subscriber, which sign-up forms, imports and
the API set whole. A stored row adds an amount or a "without" to one of those, or is a row of another kind.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db.models import Min

from accounts.models import Subscriber, Topic
from digest.feedback.models import Followed
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.told.window import next_window

Kind = Followed.Kind


def list_of(reader: Subscriber) -> list[Followed]:
    rows = merged_list(reader.interests, list(reader.topics.order_by("pk")), stored_rows([reader.pk])[reader.pk])
    for row in rows:
        row.subscriber = reader
    return rows


def row_with_key(reader: Subscriber, key: str) -> Followed | None:
    return next((row for row in list_of(reader) if row.key == key), None)


def stored_rows(reader_ids: Collection[int]) -> dict[int, list[Followed]]:
    rows = defaultdict(list)
    for row in Followed.objects.filter(subscriber__in=reader_ids).select_related("topic", "collection").order_by("pk"):
        rows[row.subscriber_id].append(row)
    return rows


def merged_list(interests: Sequence[str], topics: Sequence[Topic], stored: Sequence[Followed]) -> list[Followed]:
    """The rows of one list, from the reader's columns and their stored rows.

    Those that only a column holds are unsaved.
    """
    by_key = {row.key: row for row in stored}
    from_columns = [
        *(Followed(kind=Kind.INTEREST, text=text, is_every=False) for text in interests),
        *(Followed(kind=Kind.TOPIC, topic=topic, is_every=False) for topic in topics),
    ]
    rows = []
    for plain in from_columns:
        row = by_key.pop(plain.key, plain) if by_key else plain
        row.is_in_column = True
        row.text = plain.text
        rows.append(row)
    return rows + [row for row in by_key.values() if row.is_every or row.kind not in Followed.KINDS_WITH_COLUMNS]


def drop_unlisted_rows(reader: Subscriber) -> None:
    """Delete the "without" of each subject or topic that the reader has dropped from a column."""
    Followed.objects.filter(subscriber=reader).exclude(pk__in=[row.pk for row in list_of(reader) if row.pk]).delete()


def check_again(reader: Subscriber, rows: Iterable[Followed]) -> None:
    """Have the watches among these rows compared again with the papers since the reader's last digest."""
    for row in rows:
        if row.is_every and row.pk:
            since = max(row.created_at, next_window(reader).new_since or row.created_at)
            first = recent_papers(LONGEST_LOOK_BACK).filter(stored_at__gte=since).aggregate(first=Min("pk"))["first"]
            if first:
                Followed.objects.filter(pk=row.pk, checked_to__gte=first).update(checked_to=first - 1)
