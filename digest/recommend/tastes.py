"""What the picker needs to know of a batch of profiles, loaded in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from django.utils import timezone

from digest.feedback.models import Vote
from digest.papers.embedding import embed_rows, process_encoder
from digest.papers.models import Embedded
from digest.ranking.documents import shuffled_position, title_key
from digest.ranking.packed_readers import MAX_VOTES, strongest
from digest.recommend.large_libraries import large_libraries
from digest.recommend.own_papers import Writings, visitors_writings, writings_of
from digest.recommend.profiles import Profile
from digest.recommend.readings import InterestParser
from digest.recommend.wish_lists import WishList, embed_wishes, wish_lists

VOTE_HALF_LIFE = timedelta(days=180)
# A new vote counts this many times, so that the very next digest shows it.
FRESH_VOTE = 3
FRESH_FOR = timedelta(days=14)

Votes = list[tuple[int, float]]


@dataclass
class StoredTaste:
    """One profile's wishes and votes, in a form that fits any pool."""

    wish_list: WishList
    # Rows of the batch's voted-on papers, with their weights.
    votes: Votes = field(default_factory=list)
    # All that they have voted on, even where the vote is too weak to count.
    known_papers: set[int] = field(default_factory=set)
    known_titles: set[str] = field(default_factory=set)
    writings: Writings = field(default_factory=Writings)
    has_library: bool = False

    @property
    def has_only_votes(self) -> bool:
        """Whether nothing but their votes, if they have cast any, says what their field is."""
        return not (self.wish_list.rows or self.writings.teaching or self.has_library)


@dataclass
class TasteBatch:
    tastes: list[StoredTaste]
    voted: list[Embedded] = field(default_factory=list)


def tastes_of(profiles: Sequence[Profile], parser: InterestParser | None = None) -> TasteBatch:
    """Load the wishes and votes of the profiles, and embed those that need it.

    Only a subscriber's interests have their vectors stored.
    """
    lists = wish_lists(profiles, parser)
    kept = {wish for profile, own in zip(profiles, lists, strict=True) if profile.reader_id for _, wish in own.rows}
    embed_wishes([pair for own in lists for pair in own.ranked], kept)
    by_reader = {profile.reader_id: StoredTaste(WishList()) for profile in profiles if profile.reader_id is not None}
    batch = TasteBatch([])
    _add_votes(by_reader, batch.voted, next((one.made_at for one in profiles if one.made_at), timezone.now()))
    for reader_id, writings in writings_of(by_reader).items():
        _add_writings(by_reader[reader_id], batch.voted, writings)
    for profile, own in zip(profiles, lists, strict=True):
        taste = replace(by_reader[profile.reader_id], wish_list=own) if profile.reader_id else StoredTaste(own)
        if profile.own_papers and not profile.reader_id:
            _add_writings(taste, batch.voted, visitors_writings(profile.own_papers))
        batch.tastes.append(taste)
    embed_rows(batch.voted, process_encoder())
    return batch


def _add_writings(taste: StoredTaste, examples: list[Embedded], writings: Writings) -> None:
    """Have the reader's own papers teach as likes do. A large library must not crowd them out."""
    own = [(row, paper.weight) for row, paper in enumerate(writings.teaching, len(examples))]
    examples += writings.teaching
    taste.votes = [*strongest(taste.votes, MAX_VOTES - len(own)), *own]
    taste.known_titles |= writings.titles
    taste.writings = writings


def vote_weight(cast_at: datetime, now: datetime, is_imported: bool = False) -> float:
    age = max(now - cast_at, timedelta(0))
    return FRESH_VOTE if age < FRESH_FOR and not is_imported else float(0.5 ** (age / VOTE_HALF_LIFE))


def _add_votes(by_reader: Mapping[int, StoredTaste], examples: list[Embedded], now: datetime) -> None:
    """Give each reader's taste their weighted votes, and add the votes that count to `examples`.

    Text and vector are read only for the votes that count, and once for a paper that many readers voted on.
    """
    weighted: dict[int, tuple[Votes, Votes]] = defaultdict(lambda: ([], []))
    first_vote: dict[tuple[int, str], int] = {}
    libraries = large_libraries(by_reader)
    others = Vote.objects.filter(subscriber__in=by_reader).exclude(subscriber__in=libraries, is_imported=True)
    # Their ids are found in an index, so that the libraries' rows are not read.
    votes = Vote.objects.filter(pk__in=others.values("pk")).order_by("pk")
    keys: dict[str, str] = {}
    positions: dict[int, int] = {}
    columns = "pk", "subscriber_id", "paper_id", "title", "liked", "is_imported", "created_at"
    for pk, reader_id, paper_id, title, liked, is_imported, cast_at in votes.values_list(*columns).iterator():
        taste = by_reader[reader_id]
        taste.known_titles.add(keys.get(title) or keys.setdefault(title, title_key(title)))
        if paper_id:
            taste.known_papers.add(paper_id)
            pk = first_vote.setdefault((paper_id, title), pk)
        if is_imported:
            positions[pk] = shuffled_position(title)
        weighted[reader_id][is_imported].append((pk, vote_weight(cast_at, now, is_imported) * (1 if liked else -1)))
    for reader_id, library in libraries.items():
        by_reader[reader_id].known_titles |= library.title_keys
        by_reader[reader_id].known_papers |= library.paper_ids
        for pk, weight, position in library.first_votes(MAX_VOTES, now, VOTE_HALF_LIFE):
            positions[pk] = position
            weighted[reader_id][True].append((pk, weight))
    rows: dict[int, int] = {}
    for reader_id, own in weighted.items():
        counted = [(rows.setdefault(pk, len(examples) + len(rows)), weight) for pk, weight in _counted(*own, positions)]
        by_reader[reader_id].votes = counted
        by_reader[reader_id].has_library = bool(own[True])
    loaded = Vote.objects.in_bulk(rows)
    # A vote deleted since the first query leaves a blank in its place.
    examples += [loaded.get(pk) or Vote() for pk in rows]


def _counted(cast: Votes, imported: Votes, positions: dict[int, int]) -> Votes:
    """The votes that count, at most MAX_VOTES of those cast and those imported.

    A large library must not crowd out the reader's own votes, nor they the library.
    """
    own = strongest(cast, MAX_VOTES - min(len(imported), MAX_VOTES // 2))
    if len(own) + len(imported) > MAX_VOTES:
        imported = sorted(imported, key=lambda vote: (-round(vote[1], 2), positions[vote[0]]))[: MAX_VOTES - len(own)]
    return [*own, *imported]
