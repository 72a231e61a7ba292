"""Fit the rule that decides whether a paper answers a typed interest, and measure it on interests left out of the fit.

It measures what `rank --digest` prints. `--write` stores the rule, fitted on all interests, under the model's name.

Each text is read as the sign-up box would read it. The share found is averaged over the interests that have a relevant
paper. In the table of probabilities, a paper on a nearby subject counts as half wanted. The figures for each kind of
text rest on few interests, so they are rough.

A higher threshold hardly lowers the share that is off, because those papers do match the row that brought them. Some
rows are wider than their writer meant, and others are mistranslated.

The stored rule was fitted on the interests with their sentences left whole. One that is fitted on their rows has fewer
papers off, but serves fewer subjects in `benchmarks.boxes`, so run that too after `--write`.

The task's folder holds the papers in week.jsonl.gz, a readers file called readers.jsonl, and truth.jsonl. Each line of
the last has a reader's `id`, and lists of paper ids under `relevant` and `neighbours`.

`make test` guards against a fall in quality with a smaller set of model-labelled interests, on the demo's papers.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from benchmarks.fitting import fit_on_grades
from benchmarks.tasks import documents, load_papers
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader, read_readers
from digest.matching.matcher import Matcher
from digest.matching.rules import RULES, rule_for
from digest.matching.wishes import Wish, left_out_of_everything
from digest.ranking.encoder import DEFAULT_MODEL, DEFAULT_MULTILINGUAL_MODEL, WORDS_ALONE
from digest.ranking.feature_space import fit_space
from digest.ranking.fitted_rule import Rule
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

FOLDS = 5
PLACES = 10
# A neighbour is on a nearby subject: it counts as half wanted, and is not off the subject.
NEIGHBOUR = 0.5
# A match is at least this likely to be wanted.
THRESHOLD = 0.27
# Papers in lower places were seldom judged.
DEPTH = 40
# Every 5th paper in 3 ways, and every 25th in 6.
SLICES = {5: 3, 25: 6}
DEPTH_IN_A_SLICE = 12
SLICE_WEIGHT = 0.4
Grades = Mapping[str, float]


@dataclass(frozen=True)
class Sample:
    """The likeliest papers for one interest."""

    signs: dict[str, Tensor]
    grades: NDArray[np.float64]
    # Each reader counts the same, however many interests they list.
    weight: float


def subjects_of(ranker: FileRanker, reader: FileReader) -> list[Wish]:
    """Return the reader's wishes that the rule decides, each without what the reader leaves out of everything."""
    readings = ranker.readings_of(reader)
    never = left_out_of_everything(readings)
    return [
        replace(wish, without=wish.without + never) for wish in ranker.wishes_for(readings).values() if wish.subject
    ]


def likeliest(matcher: Matcher, wish: Wish, depth: int) -> tuple[list[int], dict[str, Tensor]]:
    """Return the rows of the papers in the wish's first places, and their signs."""
    signs, [allowed] = matcher.subject_signs([wish])
    by_place = signs["place"][0].argsort(stable=True)
    rows = by_place[allowed[by_place]][:depth]
    return rows.tolist(), {name: values[0, rows] for name, values in signs.items()}


def samples_by_reader(
    ranker: FileRanker, readers: Sequence[FileReader], truth: Mapping[str | int, Grades]
) -> dict[str | int, list[Sample]]:
    """Return each reader's samples, from the whole week and from slices of it.

    The slices stand in for thin weeks and small sites, where the nearest paper is often no match.
    """
    subjects = {reader.id: subjects_of(ranker, reader) for reader in readers}
    whole = ranker.pool.matcher
    everything = list(range(len(ranker.ids)))
    slices = [everything[start::step] for step, count in SLICES.items() for start in range(count)]
    samples: dict[str | int, list[Sample]] = {reader.id: [] for reader in readers}
    for rows in (everything, *slices):
        corpus = whole.corpus.take(rows)
        # Papers look more alike in a small site's own space than in a large one's.
        matcher = replace(whole, corpus=corpus, is_recent=whole.is_recent[rows], space=fit_space(corpus, whole.method))
        depth, weight = (DEPTH, 1.0) if rows is everything else (DEPTH_IN_A_SLICE, SLICE_WEIGHT)
        for reader, wishes in subjects.items():
            for wish in wishes:
                papers, signs = likeliest(matcher, wish, depth)
                grades = np.array([truth[reader].get(ranker.ids[rows[paper]], 0) for paper in papers])
                samples[reader].append(Sample(signs, grades, weight / len(wishes)))
    return samples


def fit_rule(samples: Sequence[Sample], threshold: float) -> Rule:
    return fit_on_grades(samples, [sample.weight for sample in samples], threshold, freedom=10)


def score(mailed: Mapping[str, Sequence[str]], truth: Mapping[str | int, Grades]) -> str:
    found = defaultdict(list)
    for reader, papers in mailed.items():
        if wanted := {paper for paper, grade in truth[reader].items() if grade == 1}:
            found[reader.partition("/")[0]].append(len(wanted & set(papers)) / min(len(wanted), PLACES))
    shares = [share for own in found.values() for share in own]
    off = fmean([paper not in truth[reader] for reader, papers in mailed.items() for paper in papers] or [0])
    kinds = ", ".join(f"{kind} {fmean(own):.2f}" for kind, own in sorted(found.items()))
    return f"found {fmean(shares):.3f}, off {off:.3f}, empty {shares.count(0)} ({kinds})"


def calibration(predicted: NDArray[np.float32], grades: NDArray[np.float64]) -> str:
    bands = np.digitize(predicted, [0.1, 0.3, 0.5, 0.7, 0.9])
    return ", ".join(
        f"{predicted[bands == band].mean():.2f} → {grades[bands == band].mean():.2f}" for band in np.unique(bands)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of papers, which stand in for the catalogue")
    parser.add_argument(
        "--task", type=Path, required=True, help="a folder of week.jsonl.gz, readers.jsonl, truth.jsonl"
    )
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--thresholds", type=float, nargs="+", default=[THRESHOLD], help="the first is the one written")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    cache = VectorCache(arguments.vectors, arguments.model, "cpu")
    papers = [documents(load_papers(path)) for path in (arguments.stream, arguments.task / "week.jsonl.gz")]
    multilingual = WORDS_ALONE if arguments.model == WORDS_ALONE else DEFAULT_MULTILINGUAL_MODEL
    ranker = FileRanker(papers[0], papers[1], cache, Method(), multilingual)
    readers = list(read_readers(arguments.task / "readers.jsonl", str, print))
    truth = {
        row["id"]: dict.fromkeys(row["neighbours"], NEIGHBOUR) | dict.fromkeys(row["relevant"], 1.0)
        for row in map(json.loads, (arguments.task / "truth.jsonl").read_text().splitlines())
    }
    if arguments.model != WORDS_ALONE:
        # A model that has no rule yet would be matched by words alone.
        ranker.pool.matcher.rule = rule_for(DEFAULT_MODEL)
    samples = samples_by_reader(ranker, readers, truth)

    mailed: dict[float, dict[str, Sequence[str]]] = defaultdict(dict)
    predicted = []
    grades = []
    for fold in range(FOLDS):
        left_out = readers[fold::FOLDS]
        rule = fit_rule([one for reader in readers if reader not in left_out for one in samples[reader.id]], THRESHOLD)
        for sample in (one for reader in left_out for one in samples[reader.id]):
            predicted.append(rule.probabilities(sample.signs).numpy())
            grades.append(sample.grades)
        for threshold in arguments.thresholds:
            ranker.pool.matcher.rule = replace(rule, threshold=threshold)
            mailed[threshold] |= {str(one.id): own for one, own in ranker.rank(iter(left_out), PLACES, as_digest=True)}
    for threshold, own in mailed.items():
        print(f"Cross-validated at {threshold}: {score(own, truth)}")
    print(f"Predicted → observed: {calibration(np.concatenate(predicted), np.concatenate(grades))}")

    rule = fit_rule([sample for own in samples.values() for sample in own], arguments.thresholds[0])
    print(rule)
    if arguments.write:
        rules = json.loads(RULES.read_text()) | {arguments.model: asdict(rule)}
        RULES.write_text(json.dumps(rules, indent=2) + "\n")


if __name__ == "__main__":
    main()
