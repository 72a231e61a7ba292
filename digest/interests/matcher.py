"""Which papers answer an interest, and which of their words show it."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from digest.interests.evidence import Evidence, gather_evidence, mentions_of, phrases_of
from digest.interests.paper_index import Floats, PaperIndex
from digest.interests.reading import Reading, Term
from digest.interests.rules import Rule
from digest.interests.vocabulary import Vocabulary
from digest.interests.words import ABSTRACT_READ, WORD, stem_of, stems_of
from digest.ranking.documents import Document

WORDS_SHOWN = 2
LONGEST_SHOWN = 60


@dataclass(frozen=True)
class Matches:
    # Rows of the index, likeliest first.
    papers: NDArray[np.int64]
    probabilities: Floats

    def spread_over(self, count: int) -> Floats:
        """For all the papers; 0 for those that do not match."""
        spread = np.zeros(count, np.float32)
        spread[self.papers] = self.probabilities
        return spread


def as_matches(probabilities: Floats) -> Matches:
    papers = np.flatnonzero(probabilities)
    papers = papers[np.argsort(-probabilities[papers], kind="stable")]
    return Matches(papers, probabilities[papers])


@dataclass(frozen=True)
class Matcher:
    index: PaperIndex
    vocabulary: Vocabulary
    rule: Rule

    def matches(self, reading: Reading, vector: NDArray[np.float16]) -> Matches:
        """`vector` is the embedding of what the reading wants, spelled out."""
        if not reading.wanted.text:
            in_field = allowed_by(reading, self.index) & self.index.in_categories(reading.wanted.categories)
            return as_matches(in_field.astype(np.float32))
        evidence = self.evidence(reading, vector if self.rule.uses_meaning else None)
        probabilities = np.zeros(len(self.index), np.float32)
        probabilities[evidence.papers] = self.rule.probabilities(evidence.signs)
        probabilities[probabilities < self.rule.threshold] = 0
        return as_matches(probabilities)

    def evidence(self, reading: Reading, vector: NDArray[np.float16] | None) -> Evidence:
        meaning = None if vector is None else vector.astype(np.float32)
        return gather_evidence(reading.wanted, meaning, allowed_by(reading, self.index), self.index, self.vocabulary)


def excluded_by(reading: Reading, index: PaperIndex) -> NDArray[np.bool_]:
    """The papers that mention something that the reading is without."""
    excluded = np.zeros(len(index), bool)
    for term in reading.without:
        mentions = [mentions_of(phrase, term, index).any(0) for phrase in phrases_of(term.text) if phrase]
        if term.categories:
            mentions.append(index.in_categories(term.categories))
        excluded |= np.all(mentions, 0)
    return excluded


def allowed_by(reading: Reading, index: PaperIndex) -> NDArray[np.bool_]:
    allowed = ~excluded_by(reading, index)
    if reading.wanted.categories:
        allowed &= index.in_categories(reading.wanted.categories) | index.is_uncategorised
    return allowed


def matched_words(term: Term, document: Document, vocabulary: Vocabulary) -> str:
    """The paper's weightiest runs of the interest's words. Empty where they would only repeat the interest or title."""
    own = stems_of(term.text)
    wanted = {stem for phrase in phrases_of(term.text) for stem in phrase}
    wanted.update(stem for names in term.acronyms for name in names for stem in stems_of(name))
    title = set(stems_of(document.title))
    runs: dict[tuple[str, ...], str] = {}
    for run in _runs_of(wanted, document.abstract[:ABSTRACT_READ]):
        runs.setdefault(tuple(stems_of(run)), run)
    if tuple(own) in runs or title.issuperset(own):
        return ""
    shown = []
    for stems in sorted(runs, key=lambda stems: -sum(map(vocabulary.weight, set(stems)))):
        is_telling = len(stems) > 1 or vocabulary.weight(stems[0]) >= max(map(vocabulary.weight, wanted)) * 2 / 3
        if is_telling and not title.issuperset(stems) and len(runs[stems]) <= LONGEST_SHOWN:
            shown.append(runs[stems])
            title.update(stems)
    return ", ".join(shown[:WORDS_SHOWN])


def _runs_of(wanted: set[str], text: str) -> list[str]:
    spans: list[tuple[int, int]] = []
    for word in WORD.finditer(text):
        if stem_of(word[0]) in wanted:
            is_joined = spans and re.fullmatch(r"[ -]|[ -]of[ -]", text[spans[-1][1] : word.start()])
            spans.append((spans.pop()[0] if is_joined else word.start(), word.end()))
    return [text[start:end] for start, end in spans]
