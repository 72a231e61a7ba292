"""How often a summary has the passages that readers marked as a paper's idea and its result. Fits the rule, too.

The rule is fitted on three kinds of abstract, so that it holds outside machine learning:

- highlights/: marked by Scholar Inbox's users (Flicke et al., arXiv 2504.08385).
- screening/library: medical abstracts in parts, of which the first gives the aim and the last the conclusion.
- highlights_marks.csv: model-labelled, mostly physics, mathematics and biology. A mark is the place of a character
  in the middle of a sentence of the cleaned abstract.

The words of the background need no marks: they are those that come before an abstract's first claim, such as "Here we".

A summary has a marked passage if it has half of that passage's pairs of neighbouring words. `--write` stores the rule,
which is about 2,000 weights on words and places.

The counts of poor summaries in docs/benchmarks.md do not come from this command. They are model-labelled, on 50
abstracts from physics and mathematics and 50 from medicine. "Poor" means dangling, garbled or only background.
"""

import argparse
import csv
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.tasks import load_papers
from digest.papers.sentences import sentence_spans, sentences_of
from digest.papers.summaries import one_sentence, roles, summarise
from digest.papers.summaries.roles import AFTER_CLAIM, BACKGROUND, BEFORE_CLAIM, IDEA, RESULT, RULE, RoleRule, signs_of
from digest.papers.text import clean_text

MARKS = Path(__file__).with_name("highlights_marks.csv")
FOLDS = 10
SHORT = 200
SUMMARY = "summary"
READERS, MODEL, PARTS = "marked by readers", "model-labelled", "in parts"
WEIGHTS = {READERS: 1.0, MODEL: 0.5, PARTS: 0.15}
# How strongly the weights are drawn toward 0. There are many words, and few facts about a sentence's place.
PULL_ON_WORDS, PULL_ON_FACTS = 16.0, 2.0
# A sign must be in so many abstracts of two kinds, which keeps out the words of any one field.
LEAST_ABSTRACTS = 4
LEAST_WEIGHT = 0.05
# The background is learnt from a sentence's place, so the weight of that place cannot be fitted as well.
WEIGHT_OF_PLACE = 2.0
LEAST_BACKGROUND_WEIGHT = 0.25


@dataclass(frozen=True)
class Marked:
    kind: str
    abstract: str
    # The passages of each role.
    passages: Mapping[str, Sequence[str]]


def marked_by_readers(path: Path) -> list[Marked]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [Marked(READERS, row["abstract"], {IDEA: row[IDEA], RESULT: row[RESULT]}) for row in rows]


def marked_by_parts(abstracts: Sequence[str]) -> list[Marked]:
    """The data set has dropped the labels of the parts, and joined the parts with semicolons."""
    marked = []
    for parts in (abstract.split(".; ") for abstract in abstracts):
        if len(parts) > 3:
            passages = {IDEA: sentences_of(parts[0])[-1:], RESULT: sentences_of(parts[-1])[:1]}
            marked.append(Marked(PARTS, ". ".join(parts), passages))
    return marked


def marked_by_model(abstracts: Mapping[str, str]) -> list[Marked]:
    marked = []
    for row in csv.DictReader(MARKS.read_text(encoding="utf-8").splitlines()):
        abstract = clean_text(abstracts[row["id"]])
        spans = sentence_spans(abstract)
        passages = {
            role: [abstract[start:end] for at in row[role].split() for start, end in spans if start <= int(at) < end]
            for role in (IDEA, RESULT)
        }
        marked.append(Marked(MODEL, abstract, passages))
    return marked


def word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"[a-z]+", text.lower())))


def has(text: str, passages: Sequence[str]) -> bool:
    """Whether the text has half of the pairs of neighbouring words of one of the passages."""
    pairs = word_pairs(text)
    return any(2 * len(pairs & own) >= len(own) > 0 for own in map(word_pairs, passages))


def fit_background(abstracts: Sequence[str]) -> dict[str, float]:
    signed = [signs for abstract in abstracts for signs in signs_of(sentences_of(abstract))]
    signed = [signs for signs in signed if signs & {BEFORE_CLAIM, AFTER_CLAIM}]
    vectoriser = DictVectorizer()
    words = vectoriser.fit_transform({sign: 1 for sign in signs if ":" not in sign} for signs in signed)
    fitted = LogisticRegression(C=0.05, fit_intercept=False).fit(words, [BEFORE_CLAIM in signs for signs in signed])
    weights = _rounded(vectoriser.feature_names_, fitted.coef_[0], LEAST_BACKGROUND_WEIGHT)
    return weights | {BEFORE_CLAIM: WEIGHT_OF_PLACE, AFTER_CLAIM: -WEIGHT_OF_PLACE}


def fit_rule(marked: Sequence[Marked], background: Mapping[str, float]) -> RoleRule:
    signed = [signs_of(sentences_of(one.abstract)) for one in marked]
    counts = Counter((one.kind, sign) for one, own in zip(marked, signed, strict=True) for sign in set().union(*own))
    kinds = Counter(sign for (_, sign), count in counts.items() if count >= LEAST_ABSTRACTS)
    signed = [[{sign for sign in signs if kinds[sign] > 1} for signs in own] for own in signed]
    return {role: _fit_role(role, marked, signed) for role in (IDEA, RESULT)} | {BACKGROUND: background}


def _fit_role(role: str, marked: Sequence[Marked], signed: Sequence[Sequence[set[str]]]) -> dict[str, float]:
    """A logistic regression in which the sentences of one abstract compete for the role."""
    rows, shares, sizes = [], [], []
    for one, own in zip(marked, signed, strict=True):
        holds = [has(sentence, one.passages[role]) for sentence in sentences_of(one.abstract)]
        if any(holds):
            rows += [dict.fromkeys(signs, 1.0) for signs in own]
            shares += [WEIGHTS[one.kind] * held / sum(holds) for held in holds]
            sizes.append(len(own))
    vectoriser = DictVectorizer()
    signs, wanted, starts = vectoriser.fit_transform(rows), np.array(shares), np.cumsum([0, *sizes[:-1]])
    of_abstracts = np.repeat(np.add.reduceat(wanted, starts), sizes)
    pull = np.array([PULL_ON_FACTS if ":" in name else PULL_ON_WORDS for name in vectoriser.feature_names_])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp(signs @ weights)
        chances = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        slope = signs.T @ (of_abstracts * chances - wanted) + pull * weights
        return pull @ weights**2 / 2 - wanted @ np.log(chances), slope

    fitted = minimize(loss, np.zeros(len(pull)), jac=True, method="L-BFGS-B").x
    return _rounded(vectoriser.feature_names_, fitted, LEAST_WEIGHT)


def _rounded(names: Sequence[str], weights: NDArray[np.float64], least: float) -> dict[str, float]:
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True) if abs(weight) >= least}


# Past the caches, which know nothing of a change of rule.
WAYS: dict[str, Callable[[str], str]] = {
    SUMMARY: summarise.__wrapped__,
    f"one sentence of {SHORT}": lambda abstract: one_sentence.__wrapped__(abstract, SHORT),
}


def written_with(rule: RoleRule, marked: Sequence[Marked]) -> list[tuple[Marked, dict[str, str]]]:
    with patch.object(roles, "role_rule", lambda: rule):
        return [(one, {name: way(one.abstract) for name, way in WAYS.items()}) for one in marked]


def cross_validated(marked: Sequence[Marked]) -> list[tuple[Marked, dict[str, str]]]:
    written = []
    for fold in range(FOLDS):
        rule = fit_rule(
            [one for place, one in enumerate(marked) if place % FOLDS != fold], roles.role_rule()[BACKGROUND]
        )
        written += written_with(rule, marked[fold::FOLDS])
    return written


def score(written: Sequence[tuple[Marked, dict[str, str]]], kind: str, way: str) -> dict[str, float]:
    own = [(one.passages, texts[way]) for one, texts in written if one.kind == kind]
    return {
        role: round(fmean(has(text, passages[role]) for passages, text in own if passages[role]), 3)
        for role in (IDEA, RESULT)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of new arXiv papers, as import_papers reads")
    parser.add_argument("--tasks", type=Path, required=True, help="the folder of highlights/ and screening/")
    parser.add_argument("--write", action="store_true", help="store the fitted rule")
    arguments = parser.parse_args()
    stream = {key: paper.abstract for key, paper in load_papers(arguments.stream).items()}
    medical = load_papers(arguments.tasks / "screening/library.jsonl.gz")
    candidates = load_papers(arguments.tasks / "screening/candidates.jsonl.gz")
    marked = [
        *marked_by_readers(arguments.tasks / "highlights/abstracts.jsonl.gz"),
        *marked_by_parts([paper.abstract for paper in medical.values()]),
        *marked_by_model(stream | {key: paper.abstract for key, paper in candidates.items()}),
    ]
    if arguments.write:
        background = fit_background([clean_text(abstract) for abstract in stream.values()])
        RULE.write_text(json.dumps(fit_rule(marked, background), indent=2) + "\n", encoding="utf-8")
    for name, written in (
        ("Cross-validated", cross_validated(marked)),
        ("Stored", written_with(roles.role_rule(), marked)),
    ):
        for kind, count in Counter(one.kind for one in marked).items():
            for way in WAYS:
                print(f"{name}, {count} abstracts {kind}, {way}: {score(written, kind, way)}")

    abstracts = [clean_text(abstract) for abstract in list(stream.values())[::10]]
    for name, write in WAYS.items():
        started = time.process_time()
        texts = [write(abstract) for abstract in abstracts]
        each = (time.process_time() - started) / len(abstracts)
        unfinished = fmean(not text or text.endswith("…") for text in texts)
        print(f"{len(texts):,} new papers, {name}: {each * 1e3:.2f} ms each, {unfinished:.1%} empty or ending in …")


if __name__ == "__main__":
    main()
