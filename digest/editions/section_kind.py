"""What a kind of section has to say of itself. Each file of `section_kinds/` declares one or more."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from accounts.models import Subscriber, Topic
from digest.feedback.models import Followed, subject_key, topic_key
from digest.papers.text import shorten
from digest.told.models import AS_WORDED, Pick, Wording

HEADING_LENGTH = 80


class RowNames:
    """The names of the rows on some readers' lists as they stand now. They are read when the first is asked for."""

    def __init__(self, reader_ids: Collection[int]) -> None:
        self._reader_ids = reader_ids

    def name_of(self, reader_id: int, key: str) -> str:
        """The row's label; empty if it is no longer on the list."""
        return key.removeprefix(AS_WORDED) if key.startswith(AS_WORDED) else self._names[reader_id].get(key, "")

    @cached_property
    def _names(self) -> dict[int, dict[str, str]]:
        names: dict[int, dict[str, str]] = defaultdict(dict)
        stored = Followed.objects.filter(subscriber__in=self._reader_ids).select_related("topic", "collection")
        for row in stored.defer("vectors"):
            names[row.subscriber_id][row.key] = row.label
        for reader_id, interests in Subscriber.objects.filter(pk__in=self._reader_ids).values_list("pk", "interests"):
            names[reader_id].update({subject_key(text): text for text in interests})
        for reader_id, pk, name in Topic.objects.filter(subscriber__in=self._reader_ids).values_list(
            "subscriber", "pk", "name"
        ):
            names[reader_id][topic_key(pk)] = name
        return names


@dataclass(frozen=True, kw_only=True)
class SectionKind:
    # What its picks are stored under, in ten letters at most.
    reason: str
    # The wording of each of these picks, from what it refers to as that stands now.
    word: Callable[[Sequence[Pick], RowNames], Iterable[Wording]]
    # The unsaved picks for these readers' digests at that time, beyond what is ranked for them. See `offered`.
    offer: Callable[[Sequence[Subscriber], datetime], Iterable[Pick]] = lambda readers, made_at: ()
    # Lower comes first. Sections at one place are in the order of their best paper.
    place: int = 0
    # Whether an offered paper is not ranked as well, so that the digest's own places go to others.
    frees_place: Callable[[Pick], bool] = lambda pick: False
    # The words and the route of the link at its end.
    more: tuple[str, str] | None = None
    # If its papers are not shown as cards: the name of its templates in `email/` and `web/`, without the ending.
    template: str = ""


@lru_cache(maxsize=4_000)  # Many readers share a topic.
def as_heading(name: str, length: int = HEADING_LENGTH) -> str:
    # "mRNA vaccines" keeps its small first letter.
    first_word = name.partition(" ")[0]
    return shorten(name[0].upper() + name[1:] if first_word.islower() else name, length)


def offered(reader_id: int, paper_id: int, reference: object = "") -> Pick:
    pick = Pick(paper_id=paper_id, reference=str(reference))
    pick.reader_id = reader_id
    return pick
