"""Set a judge against the built-in rule, on interests whose papers are labelled. Both make whole digests."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader
from digest.matching.grades import Grade
from digest.ranking.documents import Document, title_key
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

PLACES = 10
# A smaller lead could be chance, on so few interests.
LEAST_LEAD = 0.05
# Of the first twenty answers or more.
FEWEST_ANSWERS = 20
MOST_UNREADABLE = 0.1

# For each reader, the grades of the papers that are not off their subject, by id.
Labels = Mapping[str | int, Mapping[str, Grade]]


class Case(NamedTuple):
    """One question for the judge."""

    reader: str | int
    subject: str
    paper: Document
    label: Grade


class Score(NamedTuple):
    # The share of an interest's wanted papers that its digest holds, counting ten at most, averaged over interests.
    found: float
    # The share of all the papers sent that are neither wanted nor nearby.
    off: float

    @property
    def overall(self) -> float:
        return 2 * self.found * (1 - self.off) / ((self.found + 1 - self.off) or 1)

    def beats(self, other: "Score") -> bool:
        """Sending fewer or more papers is the easy way to gain in one figure, so it must lose in neither."""
        return self.found >= other.found and self.off <= other.off and self.overall >= other.overall + LEAST_LEAD

    def __str__(self) -> str:
        return f"{self.found:.0%} of the wanted papers, with {self.off:.0%} off the subject"


@dataclass
class Outcome:
    of_the_rule: Score
    # With the labels standing in for the answers that were not asked for.
    of_the_judge: Score
    answers: list[tuple[Case, Grade | None]] = field(default_factory=list)

    @property
    def unreadable(self) -> int:
        return sum(grade is None for _, grade in self.answers)

    @property
    def is_unreadable(self) -> bool:
        return self.unreadable > MOST_UNREADABLE * max(len(self.answers), FEWEST_ANSWERS)

    @property
    def has_won(self) -> bool:
        return not self.is_unreadable and self.of_the_judge.beats(self.of_the_rule)


def read_labels(path: Path) -> Labels:
    """Each line has a reader's `id`, and the ids of papers under `relevant` and `neighbours`."""
    return {
        row["id"]: dict.fromkeys(row["neighbours"], Grade.NEARBY) | dict.fromkeys(row["relevant"], Grade.WANTED)
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    }


class JudgeTrial:
    def __init__(self, ranker: FileRanker, readers: Sequence[FileReader], labels: Labels) -> None:
        self.ranker = ranker
        self.readers = readers
        self.labels = labels
        self.cases = {reader.id: list(self._cases_of(reader)) for reader in readers}

    @classmethod
    def on(
        cls, papers: Mapping[str, Document], cache: VectorCache, readers: Sequence[FileReader], labels: Labels
    ) -> "JudgeTrial":
        return cls(FileRanker({}, papers, cache, Method()), readers, labels)

    def __len__(self) -> int:
        return sum(map(len, self.cases.values()))

    def run(self, judge: Callable[[Case], Grade | None], to_the_end: bool = False) -> Outcome:
        """Unless `to_the_end`, it stops as soon as right answers to all the rest could not win."""
        by_rule = {reader.id: self._digest(reader, []) for reader in self.readers}
        by_judge = {
            reader.id: self._digest(reader, [(case, case.label) for case in self.cases[reader.id]])
            for reader in self.readers
        }
        outcome = Outcome(self._score(by_rule), self._score(by_judge))
        for reader in self.readers:
            start = len(outcome.answers)
            for case in self.cases[reader.id]:
                outcome.answers.append((case, judge(case)))
                if outcome.is_unreadable and not to_the_end:
                    return outcome
            by_judge[reader.id] = self._digest(reader, outcome.answers[start:])
            outcome.of_the_judge = self._score(by_judge)
            if not (outcome.has_won or to_the_end):
                break
        return outcome

    def _cases_of(self, reader: FileReader) -> Iterator[Case]:
        wishes = [wish for wish in self.ranker.wishes_of([reader])[0] if wish.subject]
        for wish, rows in zip(wishes, self.ranker.pool.matcher.candidates(wishes), strict=True):
            for row in rows:
                label = self.labels[reader.id].get(self.ranker.ids[row], Grade.OFF)
                yield Case(reader.id, wish.name, self.ranker.pool.corpus.documents[row], label)

    def _digest(self, reader: FileReader, answers: Sequence[tuple[Case, Grade | None]]) -> list[str]:
        grades: dict[str, dict[str, Grade]] = {}
        for case, grade in answers:
            if grade is not None:
                grades.setdefault(case.subject, {})[title_key(case.paper.title)] = grade
        [choices] = self.ranker.picker([reader], PLACES, as_digest=True, grades=grades).choose()
        return [self.ranker.ids[choice.paper] for choice in choices]

    def _score(self, digests: Mapping[str | int, Sequence[str]]) -> Score:
        found = []
        for reader, papers in digests.items():
            if wanted := {paper for paper, label in self.labels[reader].items() if label == Grade.WANTED}:
                found.append(len(wanted.intersection(papers)) / min(len(wanted), PLACES))
        off = [paper not in self.labels[reader] for reader, papers in digests.items() for paper in papers]
        return Score(fmean(found), fmean(off or [0]))
