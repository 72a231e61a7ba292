"""Measure whether each subject of a whole sign-up box gets a paper, and fit the rule that tells subjects from chatter.

It measures what `rank --digest` prints. `--write` stores the rule, fitted on all the boxes.

The boxes are statements from home pages, lists, keyword queries, exclusions and hurried typing. Each gets a digest of
up to ten papers. Most of the subjects that are lost stand in long statements, or in a box with more rows than the
digest has places.

The rule has four weights, is cross-validated in five folds, and is stored in digest/interests/chatter_rule.json. The
grammar and the limits on counts were chosen with the boxes, the typed interests and about 190 model-written texts in
view.

Each line of the task's truth.jsonl has a box's `id`, its `subjects` with their papers, and its `unwanted` papers.
"""

import argparse
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from sklearn.linear_model import LogisticRegression

from benchmarks.tasks import documents, load_papers, open_cache
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader, read_readers
from digest.interests import chatter
from digest.interests.chatter import RULE, ChatterRule, word_signs
from digest.interests.grammar import is_prose
from digest.interests.joints import cut
from digest.interests.layout import lines_of
from digest.interests.vocabulary import Vocabulary, learn_vocabulary
from digest.ranking.encoder import DEFAULT_MULTILINGUAL_MODEL
from digest.ranking.parameters import Method
from digest.text.words import stems_of

FOLDS = 5
PLACES = 10
# The rule is also fitted on catalogues of so many papers, which stand in for new and small sites.
SMALL_CATALOGUES = (0, 1_500)
SMALL_WEIGHT = 0.3

Truth = Mapping[str | int, Mapping[str, Any]]
# A word's signs, whether it is part of a subject, and its weight in the fit.
Sample = tuple[dict[str, float], bool, float]


def samples_in(box: FileReader, truth: Truth, vocabularies: Sequence[Vocabulary]) -> Iterator[Sample]:
    """Yield the words of the box's sentences. A word is part of a subject if a labelled subject has it."""
    named = set(stems_of(" ".join([*truth[box.id]["subjects"], *truth[box.id].get("without", ())])))
    for line in lines_of(box.typed, vocabularies[0]):
        for sentence in filter(is_prose, re.split(r"(?<=[a-z][.?!]) ", line.text)):
            for piece in cut(sentence, 0, len(sentence)):
                for place, vocabulary in enumerate(vocabularies):
                    for word, signs in word_signs(sentence[piece.start : piece.end], vocabulary):
                        yield signs, not named.isdisjoint(stems_of(word[0])), SMALL_WEIGHT if place else 1


def fit_rule(samples: Sequence[Sample]) -> ChatterRule:
    signs, labels, weights = zip(*samples, strict=True)
    fitted = LogisticRegression(max_iter=1_000).fit([list(one.values()) for one in signs], labels, weights)
    rounded = {name: round(float(weight), 2) for name, weight in zip(signs[0], fitted.coef_[0], strict=True)}
    return ChatterRule(rounded, round(float(fitted.intercept_[0]), 2))


def score(mailed: Mapping[str | int, Sequence[str]], truth: Truth) -> str:
    served = []
    stray = unwanted = 0
    for box, papers in mailed.items():
        subjects = truth[box]["subjects"].values()
        served.append([not set(own).isdisjoint(papers) for own in subjects if len(own) > 1])
        stray += len(set(papers).difference(*subjects))
        unwanted += len(set(papers).intersection(truth[box]["unwanted"]))
    return (
        f"served {fmean(one for own in served for one in own):.3f}, whole {fmean(map(all, filter(None, served))):.3f}, "
        f"stray {stray / sum(map(len, mailed.values())):.3f}, unwanted {unwanted}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of papers, which stand in for the catalogue")
    parser.add_argument("--week", type=Path, required=True, help="the papers to pick from")
    parser.add_argument("--task", type=Path, required=True, help="a folder of readers.jsonl and truth.jsonl")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    stream, week = (documents(load_papers(path)) for path in (arguments.stream, arguments.week))
    ranker = FileRanker(stream, week, open_cache(arguments.vectors), Method(), DEFAULT_MULTILINGUAL_MODEL)
    boxes = list(read_readers(arguments.task / "readers.jsonl", str, print))
    truth = {row["id"]: row for row in map(json.loads, (arguments.task / "truth.jsonl").read_text().splitlines())}
    vocabularies = [ranker.vocabulary, *(learn_vocabulary(list(stream.values())[:size]) for size in SMALL_CATALOGUES)]
    samples = {box.id: list(samples_in(box, truth, vocabularies)) for box in boxes}

    mailed: dict[str | int, list[str]] = {}
    for fold in range(FOLDS):
        left_out = boxes[fold::FOLDS]
        rule = fit_rule([one for box in boxes if box not in left_out for one in samples[box.id]])
        with patch.object(chatter, "chatter_rule", return_value=rule):
            mailed |= {box.id: papers for box, papers in ranker.rank(iter(left_out), PLACES, as_digest=True)}
    print(f"With the rule cross-validated: {score(mailed, truth)}")

    rule = fit_rule([one for own in samples.values() for one in own])
    print(rule)
    if arguments.write:
        RULE.write_text(json.dumps(asdict(rule), indent=2) + "\n")


if __name__ == "__main__":
    main()
