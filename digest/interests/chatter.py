"""Tell the words of a sentence that name its subject from those about its writer, by a fitted rule.

`python -m benchmarks.boxes --write` fits the rule, and stores it in chatter_rule.json.
"""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from digest.interests.fields import categories_named
from digest.interests.grammar import QUESTION, TOKEN, is_adverb, is_person, is_prose, of_the_writer, telling_words
from digest.interests.phrase_counts import NEGATIONS, SET_PHRASE
from digest.interests.vocabulary import Vocabulary
from digest.text.words import WORD, plain, stems_of, words_of

RULE = Path(__file__).with_name("chatter_rule.json")
# Of the papers that have an ordinary word, about this share have it in the title.
USUAL_IN_TITLES = 0.1
# A rare word is taken to be ordinary, as if this many more papers had shown it.
PRIOR_PAPERS = 30
# A word may name a subject from these odds, as a logarithm. To lose one is the worse mistake.
LEAST_ODDS = -0.7


@dataclass(frozen=True)
class ChatterRule:
    weights: dict[str, float]
    intercept: float

    def odds(self, signs: dict[str, float]) -> float:
        return self.intercept + sum(weight * signs[name] for name, weight in self.weights.items())


@cache
def chatter_rule() -> ChatterRule:
    return ChatterRule(**json.loads(RULE.read_text(encoding="utf-8")))


def word_signs(clause: str, vocabulary: Vocabulary) -> list[tuple[re.Match[str], dict[str, float]]]:
    """Return each word of the clause, other than function words, with the signs that it is part of a subject."""
    tokens = list(TOKEN.finditer(clause))
    folded = [*(words_of(token[0]) if stems_of(token[0]) else [] for token in tokens), []]
    signed = []
    for place, (token, is_of_writer) in enumerate(zip(tokens, of_the_writer(tokens), strict=True)):
        if folded[place] and not is_person(token[0]):
            around = [*folded[place - 1][-1:], *folded[place], *folded[place + 1][:1]]
            in_titles = max(map(vocabulary.phrases.in_titles, around, around[1:]), default=0)
            signs = {
                "titles": max(_title_share(plain(part), vocabulary) for part in WORD.findall(token[0])),
                "phrase": math.log1p(min(in_titles, 10)),
                "filler": float(not telling_words(token[0]) or is_adverb(token[0])),
                "writer": float(is_of_writer),
            }
            signed.append((token, signs))
    return signed


def subject_span(clause: str, vocabulary: Vocabulary) -> tuple[int, int] | None:
    """Return the stretch of the clause from its first run of words that names a subject to its last, if it has any."""
    rule = chatter_rule()
    runs: list[list[tuple[re.Match[str], float]]] = []
    for token, signs in word_signs(clause, vocabulary):
        if not runs or TOKEN.search(clause, runs[-1][-1][0].end(), token.start()):
            runs.append([])
        runs[-1].append((token, math.inf if token[0][0] in '"“„' else rule.odds(signs)))
    runs = [run for run in runs if any(odds >= LEAST_ODDS and telling_words(token[0]) for token, odds in run)]
    # What stands before the writer, as in "remember that I like", only leads up to them.
    after_one_word = clause[runs[0][0][0].end() : runs[1][0][0].start()] if runs[1:] and len(runs[0]) == 1 else ""
    if any(map(is_person, after_one_word.split())):
        del runs[0]
    if not runs:
        return None
    start = next(token.start() for token, odds in runs[0] if odds >= LEAST_ODDS)
    end = next(token.end() for token, odds in reversed(runs[-1]) if odds >= LEAST_ODDS)
    return _widened(clause, start, end, vocabulary)


def subject_of(text: str, vocabulary: Vocabulary) -> str:
    """Return the text without the words about its writer, if it is a sentence and names something."""
    if QUESTION.match(text) or not is_prose(text):
        return text
    clauses = re.split(r"(?<=[,;:.!?])\s+", text)
    subjects = [clause[slice(*span)] for clause in clauses if (span := subject_span(clause, vocabulary))]
    return ", ".join(subjects) or text


def _widened(clause: str, start: int, end: int, vocabulary: Vocabulary) -> tuple[int, int]:
    """Take in the rest of a phrase: a common word before it, as in "novel view" and "no hair", and its last nouns."""
    for token in reversed(list(TOKEN.finditer(clause, 0, start))[-2:]):
        pair = words_of(token[0])[-1:] + words_of(clause[start:end])[:1]
        is_set = len(pair) == 2 and vocabulary.phrases.in_titles(*pair) >= SET_PHRASE
        if categories_named(clause[start:end]) or not (is_set or token[0].lower() in NEGATIONS - {"not"}):
            break
        start = token.start()
    for token in TOKEN.finditer(clause, end):
        if not telling_words(token[0]) or token[0].endswith(("ing", "ed")):
            break
        end = token.end()
    return start, end


def _title_share(word: str, vocabulary: Vocabulary) -> float:
    """How much more often than an ordinary word it stands in the title of a paper that has it, as a logarithm."""
    in_titles = vocabulary.title_phrases.get(word, 0) + PRIOR_PAPERS * USUAL_IN_TITLES
    return math.log(in_titles / (vocabulary.words.get(word, 0) + PRIOR_PAPERS) / USUAL_IN_TITLES)
