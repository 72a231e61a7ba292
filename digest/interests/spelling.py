"""Mend slips of the keyboard by the catalogue's own words."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from digest.interests.vocabulary import Vocabulary
from digest.text.words import plain, stem_of

SHORTEST_MENDED = 4
TWO_SLIPS_FROM = 9
# Authors make slips too, so a word in fewer papers than this share is not known by them.
STRAY_SHARE = 1 / 5_000
# A word's correction is in this many times as many papers.
COMMONER = 30
# And in this share of all papers, for one slip and for two. Else "microglia" is likelier to be jargon that they lack.
LEAST_SHARES = {1: STRAY_SHARE, 2: 4 * STRAY_SHARE}


def is_well_spelled(word: str, vocabulary: Vocabulary) -> bool:
    """Tell whether the catalogue or the dictionary has the word. Numbers, codes, acronyms and names always pass."""
    if not word.isalpha() or not word[1:].islower():
        return True
    names = vocabulary.name_counts
    if word.istitle() and (plain(word) in names.given or plain(word) in names.family):
        return True
    return vocabulary.words.get(plain(word), 0) > STRAY_SHARE * vocabulary.papers or _is_in_dictionary(plain(word))


def is_known(word: str, vocabulary: Vocabulary) -> bool:
    """Tell whether any paper has the word."""
    return plain(word) in vocabulary.words


def correction_of(word: str, before: str, after: str, vocabulary: Vocabulary) -> str | None:
    """Return the nearest word. Of several, it is the one that titles have beside its neighbours, or the commonest."""
    if len(word) < SHORTEST_MENDED:
        return None
    phrases = vocabulary.title_phrases

    def merit(near: tuple[str, int]) -> tuple[int, int, int]:
        other, slips = near
        in_context = phrases.get(f"{plain(before)} {other}", 0) + phrases.get(f"{other} {plain(after)}", 0)
        return -slips, in_context, vocabulary.words[other]

    def is_likely(near: tuple[str, int]) -> bool:
        _, in_context, papers = merit(near)
        # A function word stands between others. First or last, "mech" is not a slip for "much".
        if not (stem_of(near[0]) or (before and after)):
            return False
        return in_context > 0 or papers >= LEAST_SHARES.get(near[1], 0) * vocabulary.papers

    best = max(filter(is_likely, _near_words(plain(word), vocabulary)), key=merit, default=None)
    return best[0] if best else None


def _near_words(word: str, vocabulary: Vocabulary) -> list[tuple[str, int]]:
    most_slips = 2 if len(word) >= TWO_SLIPS_FROM else 1
    lengths = range(len(word) - most_slips, len(word) + most_slips + 1)
    found = [
        near
        for own in (vocabulary.words_by_length.get(length, []) for length in lengths)
        for near in process.extract(word, own, scorer=OSA.distance, score_cutoff=most_slips, limit=None)
    ]
    fewest = COMMONER * vocabulary.words.get(word, 0)
    return [(other, int(slips)) for other, slips, _ in found if vocabulary.words[other] >= fewest]


def _is_in_dictionary(word: str) -> bool:
    """The dictionary keeps a real word that no paper has, such as "sagas", from being mended."""
    hashes, wanted = _dictionary(), hash(word.lower())
    return wanted in hashes[hashes.searchsorted(wanted) :][:1]


@cache
def _dictionary() -> NDArray[np.int64]:
    """The sorted hashes of its words, which take 1 MB where the words take 25."""
    return np.sort(np.fromiter(map(hash, SpellChecker("en")), np.int64))
