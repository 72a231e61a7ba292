"""The signs that a paper answers an interest. `rules` weighs them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from digest.interests.chatter import telling_words
from digest.interests.paper_index import Floats, PaperIndex
from digest.interests.reading import Term
from digest.interests.vocabulary import Vocabulary
from digest.interests.words import WORD, stem_of, stems_of

SHORTLIST = 600
# The papers that answer the interest most plainly show what its other papers look like.
PLAINEST = 8
# Function words within a phrase, as in "theory of mind" and "difference-in-differences".
_JOINING = re.compile(r"\bof\b|(?<=-)\w+(?=-)", re.I)


@dataclass(frozen=True)
class Evidence:
    papers: NDArray[np.int64]
    # A value of each sign for each of those papers.
    signs: dict[str, Floats]


def gather_evidence(
    term: Term, vector: Floats | None, allowed: NDArray[np.bool_], index: PaperIndex, vocabulary: Vocabulary
) -> Evidence:
    """For the likeliest of the allowed papers. Without a vector, the signs are of words alone."""
    phrases = phrases_of(term.text)
    words = _Mentions([(stem,) for phrase in phrases for stem in phrase], term, index, vocabulary)
    pairs = _Mentions([pair for phrase in phrases for pair in _pairs_in(phrase)], term, index, vocabulary)
    cosines = np.full(len(index), 0.5, np.float32) if vector is None else index.vectors @ vector
    first_guess = (cosines * (0.5 + words.stress) + 0.15 * pairs.share) * allowed
    papers = np.argsort(-first_guess, kind="stable")[:SHORTLIST]
    papers = papers[allowed[papers] & (words.share[papers] > 0 if vector is None else True)]
    lead = np.zeros(len(papers), np.float32)
    lead[:PLAINEST] = first_guess[papers[:PLAINEST]].clip(min=1e-3) ** 4
    signs = {
        "words": words.share[papers],
        "phrases": pairs.stress[papers],
        "length": np.full(len(papers), np.log(words.count), np.float32),
        "place": np.log1p(np.arange(len(papers), dtype=np.float32)),
        "likeness": _likeness(index.wording[papers] if vector is None else index.centred_vectors(papers), lead),
    }
    if vector is not None:
        signs["meaning"] = cosines[papers]
    return Evidence(papers, signs)


def phrases_of(text: str) -> list[tuple[str, ...]]:
    """The stems of each run of telling words."""
    phrases: list[tuple[str, ...]] = []
    for clause in re.split(r"[,;:/.!?()]", text):
        phrases.append(())
        for word in WORD.findall(_JOINING.sub(lambda word: word[0] if stem_of(word[0]) else "", clause)):
            if telling_words(word):
                phrases[-1] += (stem_of(word),)
            else:
                phrases.append(())
    return [phrase for phrase in phrases if phrase] or [tuple(stems_of(text))]


def mentions_of(stems: Sequence[str], term: Term, index: PaperIndex) -> Floats:
    """In each paper's title and abstract. An acronym counts for its long form, and the other way round."""
    counts = index.counts(stems)
    for acronym, long_form in term.acronyms:
        short = stem_of(acronym)
        long = stems_of(long_form)
        if f" {' '.join(stems)} " in f" {' '.join(long)} ":
            counts += index.counts([short])
        elif short in stems:
            counts += index.counts([part for stem in stems for part in (long if stem == short else [stem])])
    return counts


def _pairs_in(phrase: tuple[str, ...]) -> list[tuple[str, ...]]:
    """A phrase of one word stands for itself."""
    return [*pairwise(phrase)] or [phrase]


class _Mentions:
    """How much of some words, or of some pairs of words, each paper has. Rare ones count more."""

    def __init__(self, units: Sequence[tuple[str, ...]], term: Term, index: PaperIndex, vocabulary: Vocabulary) -> None:
        weights = {unit: sum(map(vocabulary.weight, unit)) ** 2 for unit in units}
        total = sum(weights.values())
        self.count = len(weights)
        self.share = np.zeros(len(index), np.float32)
        # Like the share, but a word counts fully only if it comes again and again.
        self.stress = np.zeros(len(index), np.float32)
        for unit, weight in weights.items():
            in_title, in_abstract = mentions_of(unit, term, index)
            times = 2 * in_title + in_abstract
            self.share += weight / total * (times > 0)
            self.stress += weight / total * times / (times + 2)


def _likeness(rows: Floats, lead: Floats) -> Floats:
    """Each row's mean cosine to the leading rows, itself left out."""
    to_all = rows @ (rows.T @ lead)
    likeness: Floats = (to_all - lead).clip(min=0) / (lead.sum() - lead).clip(min=1e-9) * (lead.sum() > lead)
    return likeness.clip(max=1)
