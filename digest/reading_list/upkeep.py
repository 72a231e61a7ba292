"""What keeps the lists in step with new likes and with the catalogue."""

from collections.abc import Sequence
from datetime import timedelta

from digest.library.models import Item
from digest.plumbing.jobs import Job, Queue, ShouldStop
from digest.plumbing.locks import lock
from digest.reading_list.copies import find_arrivals, follow_new_likes
from digest.reading_list.entries import Row
from digest.reading_list.stored_words import store_next_words, store_words


def after_import(reader_id: int, items: Sequence[Item]) -> None:
    follow_new_likes(reader_id, items)
    store_words([Row(item.label_id, None) for item in items])


def _keep_up(_: ShouldStop) -> bool:
    with lock("reading lists", wait=False) as taken:
        if not taken:
            return False
        if store_next_words():
            return True
        find_arrivals()
        return False


KEEPING_UP_LISTS = Job(
    name="indexing readers' papers", queue=Queue.FETCH, run=_keep_up, every=timedelta(minutes=10), threads=1
)
