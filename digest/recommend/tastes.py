"""What the ranker learns from for a batch of profiles, loaded in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from django.utils import timezone

from digest.feedback.interest_vectors import Text, stored_phrases
from digest.feedback.models import Follow, Phrase, Vote
from digest.papers.embedding import embed_rows, give_vectors, process_encoder
from digest.papers.models import Embedded
from digest.papers.topic_index import home_categories
from digest.ranking.documents import title_key
from digest.ranking.packed_readers import MAX_VOTES, strongest
from digest.recommend.profiles import Profile

VOTE_HALF_LIFE = timedelta(days=180)
# A new vote counts this many times, so that the very next digest shows it.
FRESH_VOTE = 3
FRESH_FOR = timedelta(days=14)

Votes = list[tuple[int, float]]


@dataclass
class Taste:
    """One profile. Interests and votes are rows of the batch's examples."""

    # By the name that the reader knows it by.
    interests: dict[str, int] = field(default_factory=dict)
    votes: Votes = field(default_factory=list)
    follows: list[Follow] = field(default_factory=list)
    # All that they have voted on, even where the vote is too weak to count.
    known_papers: set[int] = field(default_factory=set)
    known_titles: set[str] = field(default_factory=set)


@dataclass
class TasteBatch:
    tastes: list[Taste]
    examples: list[Embedded] = field(default_factory=list)
    # For the examples that are topics, the categories that belong to them.
    homes: dict[int, tuple[str, ...]] = field(default_factory=dict)


def tastes_of(profiles: Sequence[Profile]) -> TasteBatch:
    batch = TasteBatch([Taste() for _ in profiles])
    _add_interests(batch, profiles)
    by_reader = {profile.reader_id: Taste() for profile in profiles if profile.reader_id is not None}
    _add_votes(by_reader, batch.examples)
    follows = list(Follow.objects.filter(subscriber__in=by_reader))
    for follow in follows:
        by_reader[follow.subscriber_id].follows.append(follow)
    for place, profile in enumerate(profiles):
        if profile.reader_id is not None:
            batch.tastes[place] = replace(by_reader[profile.reader_id], interests=batch.tastes[place].interests)
    embed_rows([*batch.examples, *follows], process_encoder())
    return batch


def vote_weight(cast_at: datetime, now: datetime, is_imported: bool = False) -> float:
    age = max(now - cast_at, timedelta(0))
    return FRESH_VOTE if age < FRESH_FOR and not is_imported else float(0.5 ** (age / VOTE_HALF_LIFE))


def _add_interests(batch: TasteBatch, profiles: Sequence[Profile]) -> None:
    rows: dict[Text, int] = {}
    to_store: set[Text] = set()
    for profile, taste in zip(profiles, batch.tastes, strict=True):
        typed = [(text, "") for text in profile.interests]
        curated = [(topic.name, topic.description) for topic in profile.topics]
        taste.interests = {text[0]: rows.setdefault(text, len(rows)) for text in typed + curated}
        to_store.update(curated if profile.reader_id is None else typed + curated)
        for text, topic in zip(curated, profile.topics, strict=True):
            if rows[text] not in batch.homes:
                batch.homes[rows[text]] = home_categories(topic)
    phrases = dict(zip(to_store, stored_phrases(to_store), strict=True))
    unstored = {text: Phrase(title=text[0]) for text in rows if text not in phrases}
    give_vectors(list(unstored.values()), process_encoder())
    phrases |= unstored
    batch.examples += [phrases[text] for text in rows]


def _add_votes(by_reader: dict[int, Taste], examples: list[Embedded]) -> None:
    """Text and vector are read only for the votes that count, and once for a paper that many readers voted on."""
    now = timezone.now()
    weighted: dict[int, tuple[Votes, Votes]] = defaultdict(lambda: ([], []))
    first_vote: dict[tuple[int, str], int] = {}
    votes = Vote.objects.filter(subscriber__in=by_reader).order_by("pk")
    keys: dict[str, str] = {}
    for pk, reader_id, paper_id, title, liked, is_imported, cast_at in votes.values_list(
        "pk", "subscriber_id", "paper_id", "title", "liked", "is_imported", "created_at"
    ).iterator():
        taste = by_reader[reader_id]
        taste.known_titles.add(keys.get(title) or keys.setdefault(title, title_key(title)))
        if paper_id:
            taste.known_papers.add(paper_id)
            pk = first_vote.setdefault((paper_id, title), pk)
        weighted[reader_id][is_imported].append((pk, vote_weight(cast_at, now, is_imported) * (1 if liked else -1)))
    rows: dict[int, int] = {}
    for reader_id, own in weighted.items():
        counted = [(rows.setdefault(pk, len(examples) + len(rows)), weight) for pk, weight in _counted(*own)]
        by_reader[reader_id].votes = counted
    loaded = Vote.objects.in_bulk(rows)
    # A vote deleted since the first query leaves a blank in its place.
    examples += [loaded.get(pk) or Vote() for pk in rows]


def _counted(cast: Votes, imported: Votes) -> Votes:
    """A large library must not crowd out the reader's own votes, nor they the library."""
    own = strongest(cast, MAX_VOTES - min(len(imported), MAX_VOTES // 2))
    return [*own, *strongest(imported, MAX_VOTES - len(own))]
