"""The subscriber list as a CSV file that an import reads back whole."""

import csv
from collections import defaultdict
from datetime import datetime
from itertools import islice
from typing import IO

from accounts.csv_cells import disarm, join_phrases
from accounts.csv_rows import TIMES
from accounts.models import Subscriber, Topic
from accounts.schedule import WEEKDAYS

BATCH = 900
_PLAIN_FIELDS = ("frequency", "hour", "timezone", "trending_dial", "papers_per_digest", "consent")
COLUMNS = (
    *("email", "name", "status", "interests", "topics", "mutes", "weekday"),
    *(*_PLAIN_FIELDS, *TIMES, "compact", "line_language"),
)


def export_list(file: IO[str]) -> int:
    """Write every subscriber to the file, and return how many.

    Those who left are included, so that the next list knows not to write to them.
    """
    writer = csv.writer(file)
    count = 0
    writer.writerow(COLUMNS)
    names = dict(Topic.objects.values_list("pk", "name"))
    everyone = Subscriber.objects.order_by("pk").iterator(BATCH)
    while batch := list(islice(everyone, BATCH)):
        topics = defaultdict(list)
        links = Subscriber.topics.through.objects.filter(subscriber__in=batch, topic__in=names).order_by("topic")
        for reader_id, topic_id in links.values_list("subscriber_id", "topic_id"):
            topics[reader_id].append(names[topic_id])
        writer.writerows(map(disarm, _cells(reader, topics[reader.pk])) for reader in batch)
        count += len(batch)
    return count


def _cells(reader: Subscriber, topics: list[str]) -> list[str]:
    return [
        *(reader.email, reader.name, reader.state),
        *map(join_phrases, (reader.interests, topics, reader.mutes)),
        WEEKDAYS[reader.weekday],
        *(str(getattr(reader, name)) for name in _PLAIN_FIELDS),
        *(_moment(getattr(reader, field)) for field in TIMES.values()),
        "yes" if reader.is_compact else "no",
        reader.line_language,
    ]


def _moment(moment: datetime | None) -> str:
    return moment.isoformat() if moment else ""
