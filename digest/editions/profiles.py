"""What the ranker needs to know of a batch of readers, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.utils import timezone

from accounts.models import Subscriber, Topic
from digest.editions.models import Follow, Label, Phrase, Pick
from digest.editions.phrases import stored_phrases
from digest.outbox.models import NEVER_SENT
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.papers.embedding import embed_rows, give_vectors, process_encoder
from digest.papers.filing import home_categories
from digest.papers.models import Embedded
from digest.ranking.documents import title_key
from digest.ranking.readers import MAX_VOTES, strongest

VOTE_HALF_LIFE = timedelta(days=180)
# A new vote counts this many times, so that the very next digest shows it.
FRESH_VOTE, FRESH_FOR = 3, timedelta(days=14)

Votes = list[tuple[int, float]]


@dataclass
class Taste:
    """One reader. Interests and votes are rows of the batch's library."""

    # By the name that the reader knows it by.
    interests: dict[str, int] = field(default_factory=dict)
    votes: list[tuple[int, float]] = field(default_factory=list)
    follows: list[Follow] = field(default_factory=list)
    # What they were sent or have rated.
    known_papers: set[int] = field(default_factory=set)
    known_titles: set[str] = field(default_factory=set)


@dataclass
class Tastes:
    by_reader: dict[int, Taste]
    library: list[Embedded] = field(default_factory=list)
    # For rows of the library that are topics, the categories that belong to them.
    homes: dict[int, tuple[str, ...]] = field(default_factory=dict)


def load_tastes(readers: Sequence[Subscriber]) -> Tastes:
    tastes = Tastes({reader.pk: Taste() for reader in readers})
    _add_interests(tastes, readers)
    _add_votes(tastes)
    follows = list(Follow.objects.filter(subscriber__in=tastes.by_reader))
    for follow in follows:
        tastes.by_reader[follow.subscriber_id].follows.append(follow)
    embed_rows([*tastes.library, *follows], process_encoder())
    picks = Pick.objects.filter(edition__subscriber__in=tastes.by_reader, paper__in=recent_papers(LONGEST_LOOK_BACK))
    sent = picks.exclude(edition__delivery__state__in=NEVER_SENT).order_by()
    for reader_id, paper_id in sent.values_list("edition__subscriber_id", "paper_id"):
        tastes.by_reader[reader_id].known_papers.add(paper_id)
    return tastes


def visitor_tastes(visitor: Subscriber, topics: Sequence[Topic]) -> Tastes:
    """What a visitor types is not stored."""
    curated = stored_phrases((topic.name, topic.description) for topic in topics)
    typed = [Phrase(title=text) for text in visitor.interests]
    embed_rows(curated, process_encoder())
    give_vectors(typed, process_encoder())
    library: list[Embedded] = [*typed, *curated]
    homes = dict(enumerate(map(home_categories, topics), len(typed)))
    return Tastes({visitor.pk: Taste({phrase.title: row for row, phrase in enumerate(library)})}, library, homes)


def vote_weight(cast_at: datetime, now: datetime, is_imported: bool = False) -> float:
    age = max(now - cast_at, timedelta(0))
    return FRESH_VOTE if age < FRESH_FOR and not is_imported else float(0.5 ** (age / VOTE_HALF_LIFE))


def _add_interests(tastes: Tastes, readers: Sequence[Subscriber]) -> None:
    wanted = {reader.pk: [(text, "") for text in reader.interests] for reader in readers}
    links = Subscriber.topics.through.objects.filter(subscriber__in=wanted).order_by("topic")
    homes: dict[tuple[str, str], tuple[str, ...]] = {}
    columns = "subscriber_id", "topic__name", "topic__description", "topic__categories", "topic__keywords"
    for reader_id, name, description, categories, keywords in links.values_list(*columns):
        wanted[reader_id].append((name, description))
        if (name, description) not in homes:
            homes[name, description] = home_categories(Topic(name=name, categories=categories, keywords=keywords))
    rows: dict[tuple[str, str], int] = {}
    for reader_id, texts in wanted.items():
        tastes.by_reader[reader_id].interests = {text[0]: rows.setdefault(text, len(rows)) for text in texts}
    tastes.library += stored_phrases(rows)
    tastes.homes = {rows[text]: home for text, home in homes.items()}


def _add_votes(tastes: Tastes) -> None:
    """Text and vector are read only for the votes that count, and once for a paper that many readers rated."""
    now = timezone.now()
    weighted: dict[int, tuple[Votes, Votes]] = defaultdict(lambda: ([], []))
    first_label: dict[tuple[int, str], int] = {}
    labels = Label.objects.filter(subscriber__in=tastes.by_reader).order_by("pk")
    keys: dict[str, str] = {}
    for pk, reader_id, paper_id, title, liked, is_imported, cast_at in labels.values_list(
        "pk", "subscriber_id", "paper_id", "title", "liked", "is_imported", "created_at"
    ).iterator():
        taste = tastes.by_reader[reader_id]
        taste.known_titles.add(keys.get(title) or keys.setdefault(title, title_key(title)))
        if paper_id:
            taste.known_papers.add(paper_id)
            pk = first_label.setdefault((paper_id, title), pk)
        weighted[reader_id][is_imported].append((pk, vote_weight(cast_at, now, is_imported) * (1 if liked else -1)))
    rows: dict[int, int] = {}
    for reader_id, votes in weighted.items():
        counted = [(rows.setdefault(pk, len(tastes.library) + len(rows)), weight) for pk, weight in _counted(*votes)]
        tastes.by_reader[reader_id].votes = counted
    loaded = Label.objects.in_bulk(rows)
    # A label deleted since the first query leaves a blank in its place.
    tastes.library += [loaded.get(pk) or Label() for pk in rows]


def _counted(cast: Votes, imported: Votes) -> Votes:
    """A large library must not crowd out the reader's own votes, nor they the library."""
    own = strongest(cast, MAX_VOTES - min(len(imported), MAX_VOTES // 2))
    return [*own, *strongest(imported, MAX_VOTES - len(own))]
