"""Readers with votes, made from reading lists, arXiv categories and typed interests, and the weeks that they face."""

import json
import random
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.tasks import Papers, documents, load_papers, load_task
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader, read_readers
from digest.interests.splitting import read_box
from digest.interests.vocabulary import learn_vocabulary
from digest.ranking.documents import Document
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

FOLDS = 3
PLACES = 10
# A paper on a nearby subject counts as half wanted, and is neither a catch nor padding.
NEIGHBOUR = 0.5
# A small site has every 5th paper of a week, or every 25th.
SLICES = (5, 25)
LIKES_FROM_A_LIST = (1, 2, 5, 5, 25, 25, 100)
LIKES_FROM_A_CATEGORY = (1, 5, 25)
LIKES_FROM_AN_INTEREST = (1, 3)
# Of a category in all weeks. Larger ones are whole disciplines.
CATEGORY_SIZES = range(30, 400)

Grades = Mapping[str, float]


@dataclass(frozen=True)
class ReadingList:
    typed: str
    wanted: frozenset[str]
    # Its papers from before the weeks.
    older: list[str]


@dataclass(frozen=True)
class Voter:
    # What they are made from: "list", "category" or "interest".
    origin: str
    # Those of one list, category or interest are all in the same fold.
    fold: int
    reader: FileReader
    grades: Grades
    kind: str


@dataclass(frozen=True)
class Week:
    ranker: FileRanker
    voters: list[Voter]
    is_small_site: bool


class Voters:
    def __init__(self, stream: Papers, tasks: Path, cache: VectorCache) -> None:
        self.tasks = tasks
        self.cache = cache
        self.chance = random.Random(0)
        lists = load_task(tasks / "lists", stream, PLACES)
        older, self.stream = lists.documents
        self.papers = self.stream | older
        self.vocabulary = learn_vocabulary(list(self.stream.values()))
        by_week = defaultdict(list)
        for key, paper in stream.items():
            if paper.published:
                by_week[paper.published.isocalendar()[:2]].append(key)
        self.week_ids = [ids for _, ids in sorted(by_week.items())]
        self.rankers = [self._ranker(self.papers, ids) for ids in self.week_ids]
        # The other lists of `lists/` have hardly any paper of these weeks, so all that is sent would be padding.
        self.lists = []
        for row in _rows(tasks / "weeks.jsonl"):
            own = (one for one in lists.readers if str(one.id).split("/")[1] == row["id"])
            liked = sorted({key for one in own for key in one.liked})
            self.lists.append(ReadingList(row["typed"], frozenset(row["papers"]), liked))

    def weeks(self) -> Iterator[Week]:
        """Yield every week with its voters, and some of them again as a small site would have them."""
        asking = [FileReader(number, [one.typed]) for number, one in enumerate(self.lists)]
        sent = [[own for _, own in ranker.rank(iter(asking), PLACES, as_digest=True)] for ranker in self.rankers]
        for number, ranker in enumerate(self.rankers):
            voters = [*self._from_lists(), *self._from_digests(sent[:number]), *self._from_digests(sent[number + 1 :])]
            yield Week(ranker, voters, is_small_site=False)
            if number % 3 == 0:
                yield from self._slices(self.papers, self.week_ids[number], voters)
        # Categories are what these readers are judged by, so the ranker must not see them.
        bare = {key: replace(paper, categories=()) for key, paper in self.stream.items()}
        middle = self.week_ids[len(self.week_ids) // 2]
        labelled = documents(load_papers(self.tasks / "typed/week.jsonl.gz"))
        for papers, ids, voters in (
            (bare, middle, list(self._from_categories(set(middle)))),
            (self.papers | labelled, list(labelled), list(self._from_interests())),
        ):
            yield Week(self._ranker(papers, ids), voters, is_small_site=False)
            yield from self._slices(papers, ids, voters)

    def _slices(self, papers: Mapping[str, Document], ids: Sequence[str], voters: list[Voter]) -> Iterator[Week]:
        return (Week(self._ranker(papers, ids[::step]), voters, is_small_site=True) for step in SLICES)

    def _ranker(self, papers: Mapping[str, Document], ids: Sequence[str]) -> FileRanker:
        ranker = FileRanker(papers, {key: papers[key] for key in ids}, self.cache, Method())
        ranker.pool.matcher.vocabulary = self.vocabulary
        return ranker

    def _from_lists(self) -> Iterator[Voter]:
        for number, one in enumerate(self.lists):
            for count in LIKES_FROM_A_LIST:
                liked = self.chance.sample(one.older, min(count, len(one.older)))
                yield from _without_and_with([one.typed], liked, "list", number, dict.fromkeys(one.wanted, 1.0))

    def _from_digests(self, sent: Sequence[Sequence[Sequence[str]]]) -> Iterator[Voter]:
        """Yield readers who have voted on what they were sent without votes, so that no rule for votes shapes them."""
        for number, one in enumerate(self.lists):
            seen = [key for week in sent for key in week[number]]
            if liked := [key for key in seen if key in one.wanted]:
                for disliked in ([], [key for key in seen if key not in one.wanted]):
                    reader = FileReader("", [one.typed], liked, disliked)
                    yield Voter("list", number % FOLDS, reader, dict.fromkeys(one.wanted, 1.0), "votes on digests")

    def _from_categories(self, week: set[str]) -> Iterator[Voter]:
        filed = defaultdict(list)
        for key, paper in self.stream.items():
            for category in paper.categories:
                filed[category].append(key)
        for category, own in sorted(filed.items()):
            others = [key for key in own if key not in week and self.stream[key].categories[0] == category]
            for count in LIKES_FROM_A_CATEGORY:
                if len(own) in CATEGORY_SIZES and count <= len(others):
                    liked = self.chance.sample(others, count)
                    yield from _without_and_with([], liked, "category", _number(category), dict.fromkeys(own, 1.0))

    def _from_interests(self) -> Iterator[Voter]:
        truth = {row["id"]: row for row in _rows(self.tasks / "typed/truth.jsonl")}
        for one in read_readers(self.tasks / "typed/readers.jsonl", str, print):
            relevant = truth[one.id]["relevant"]
            grades = dict.fromkeys(truth[one.id]["neighbours"], NEIGHBOUR) | dict.fromkeys(relevant, 1.0)
            rows = read_box(one.typed, self.vocabulary).rows
            for count in LIKES_FROM_AN_INTEREST:
                if count <= len(relevant):
                    liked = self.chance.sample(relevant, count)
                    yield from _without_and_with(rows, liked, "interest", _number(str(one.id)), grades)


def _without_and_with(
    interests: Sequence[str], liked: Sequence[str], origin: str, number: int, grades: Grades
) -> Iterator[Voter]:
    """Yield a reader who has only these likes, and one who has also typed the interests."""
    kind = f"{len(liked)} liked"
    yield Voter(origin, number % FOLDS, FileReader("", liked=liked), grades, kind)
    if interests:
        yield Voter(origin, number % FOLDS, FileReader("", interests, liked), grades, f"typed, {kind}")


def _number(name: str) -> int:
    return zlib.crc32(name.encode())


def _rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]
