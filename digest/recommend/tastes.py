"""What the ranker learns from for a batch of profiles, loaded in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from django.utils import timezone

from digest.feedback.interest_vectors import Text, set_readings, stored_phrases
from digest.feedback.models import Follow, Phrase, Vote
from digest.papers.embedding import embed_rows, give_vectors, process_encoder
from digest.papers.models import Embedded
from digest.ranking.documents import shuffled_position, title_key
from digest.ranking.packed_readers import MAX_VOTES, strongest
from digest.recommend.profiles import Profile
from digest.recommend.readings import InterestParser, site_parser
from digest.recommend.subjects import Subject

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
    # Typed interests such as "not LLMs", which hold for all that they get.
    exclusions: list[Subject] = field(default_factory=list)


@dataclass
class TasteBatch:
    tastes: list[Taste]
    examples: list[Embedded] = field(default_factory=list)
    # For the examples that are topics or typed interests, which they are.
    subjects: dict[int, Subject] = field(default_factory=dict)


def tastes_of(profiles: Sequence[Profile], reader: InterestParser | None = None, are_kept: bool = False) -> TasteBatch:
    """A subscriber's interests have their vectors stored. With `are_kept`, all have."""
    batch = TasteBatch([Taste() for _ in profiles])
    _add_interests(batch, profiles, reader or site_parser(), are_kept)
    by_reader = {profile.reader_id: Taste() for profile in profiles if profile.reader_id is not None}
    _add_votes(by_reader, batch.examples)
    follows = list(Follow.objects.filter(subscriber__in=by_reader))
    for follow in follows:
        by_reader[follow.subscriber_id].follows.append(follow)
    for place, profile in enumerate(profiles):
        if profile.reader_id is not None:
            typed = batch.tastes[place]
            batch.tastes[place] = replace(
                by_reader[profile.reader_id], interests=typed.interests, exclusions=typed.exclusions
            )
    embed_rows([*batch.examples, *follows], process_encoder())
    return batch


def vote_weight(cast_at: datetime, now: datetime, is_imported: bool = False) -> float:
    age = max(now - cast_at, timedelta(0))
    return FRESH_VOTE if age < FRESH_FOR and not is_imported else float(0.5 ** (age / VOTE_HALF_LIFE))


def _add_interests(batch: TasteBatch, profiles: Sequence[Profile], reader: InterestParser, are_kept: bool) -> None:
    rows: dict[Subject, int] = {}
    topics: dict[tuple[int, str], Subject] = {}
    to_store: set[Text] = set()
    for profile, taste in zip(profiles, batch.tastes, strict=True):
        typed = list(map(Subject, profile.interests, reader.read(profile.interests)))
        taste.exclusions = [subject for subject in typed if subject.reading.is_exclusion]
        subjects = [subject for subject in typed if not subject.reading.is_exclusion]
        for topic in profile.topics:
            if (topic.pk, topic.name) not in topics:
                topics[topic.pk, topic.name] = Subject.of_topic(topic)
            subjects.append(topics[topic.pk, topic.name])
        taste.interests = {subject.name: rows.setdefault(subject, len(rows)) for subject in subjects}
        is_kept = are_kept or profile.reader_id is not None
        to_store.update(_text_of(subject) for subject in subjects if subject.topic or is_kept)
    stored = dict(zip(to_store, stored_phrases(to_store), strict=True))
    batch.subjects = {row: subject for subject, row in rows.items()}
    phrases = {subject: stored.get(_text_of(subject)) or Phrase(title=subject.name) for subject in rows}
    set_readings((phrases[subject], subject.reading.wanted.spelled_out) for subject in rows if not subject.topic)
    give_vectors([phrase for phrase in phrases.values() if phrase.pk is None], process_encoder())
    batch.examples += phrases.values()


def _text_of(subject: Subject) -> Text:
    return subject.name, subject.topic.description if subject.topic else ""


def _add_votes(by_reader: dict[int, Taste], examples: list[Embedded]) -> None:
    """Text and vector are read only for the votes that count, and once for a paper that many readers voted on."""
    now = timezone.now()
    weighted: dict[int, tuple[Votes, Votes]] = defaultdict(lambda: ([], []))
    first_vote: dict[tuple[int, str], int] = {}
    votes = Vote.objects.filter(subscriber__in=by_reader).order_by("pk")
    keys: dict[str, str] = {}
    positions: dict[int, int] = {}
    for pk, reader_id, paper_id, title, liked, is_imported, cast_at in votes.values_list(
        "pk", "subscriber_id", "paper_id", "title", "liked", "is_imported", "created_at"
    ).iterator():
        taste = by_reader[reader_id]
        taste.known_titles.add(keys.get(title) or keys.setdefault(title, title_key(title)))
        if paper_id:
            taste.known_papers.add(paper_id)
            pk = first_vote.setdefault((paper_id, title), pk)
        if is_imported:
            positions[pk] = shuffled_position(title)
        weighted[reader_id][is_imported].append((pk, vote_weight(cast_at, now, is_imported) * (1 if liked else -1)))
    rows: dict[int, int] = {}
    for reader_id, own in weighted.items():
        counted = [(rows.setdefault(pk, len(examples) + len(rows)), weight) for pk, weight in _counted(*own, positions)]
        by_reader[reader_id].votes = counted
    loaded = Vote.objects.in_bulk(rows)
    # A vote deleted since the first query leaves a blank in its place.
    examples += [loaded.get(pk) or Vote() for pk in rows]


def _counted(cast: Votes, imported: Votes, positions: dict[int, int]) -> Votes:
    """A large library must not crowd out the reader's own votes, nor they the library."""
    own = strongest(cast, MAX_VOTES - min(len(imported), MAX_VOTES // 2))
    if len(own) + len(imported) > MAX_VOTES:
        imported = sorted(imported, key=lambda vote: (-round(vote[1], 2), positions[vote[0]]))[: MAX_VOTES - len(own)]
    return [*own, *imported]
