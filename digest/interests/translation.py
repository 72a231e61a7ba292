"""Read another language as the catalogue's own English phrases, by a multilingual model."""

import re
import threading
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from digest.interests.vocabulary import Vocabulary
from digest.plumbing.shared_work import shared_work
from digest.ranking.encoder import WORDS_ALONE, Encoder, encoder_of

OTHER_SCRIPT = re.compile(
    r"[^\W\d_\x00-\u03ff\u1e00-\u1eff]+(?:[\sー・]+[^\W\d_\x00-\u03ff\u1e00-\u1eff]+)*|[α-ωά-ώ]{4,}"
)
LATIN_LANGUAGES = "es pt fr de it nl pl tr id cs sv ro vi".split()
# How much likelier than English, in nats, the language detector must find another language.
LANGUAGE_MARGIN = 5
# The commonest words of titles are compared with the text first, and then the phrases that have the nearest of them.
WORDS_COMPARED = 4_000
NEAREST_WORDS = 30
PHRASES_COMPARED = 450
# Of phrases that are about as close, a common one is likelier to be meant, and one of several words says more.
COMMON_BONUS = 0.03
PHRASE_BONUS = 0.1
CLOSE_ENOUGH = 0.6


def looks_foreign(text: str) -> bool:
    """For words that neither the catalogue nor the dictionary has. Many of those are names and jargon."""
    import py3langid  # It takes most of a second to load.

    likelihoods = dict(py3langid.rank(text))
    return bool(max(likelihoods[language] for language in LATIN_LANGUAGES) - likelihoods["en"] > LANGUAGE_MARGIN)


class Translator:
    """The model is loaded when the first text needs it."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._vectors: dict[str, NDArray[np.float16]] = {}
        self._embedding = threading.Lock()

    def translate(self, text: str, vocabulary: Vocabulary) -> str:
        """Empty if nothing in the catalogue's titles comes close."""
        counts = vocabulary.title_phrases
        words = sorted(filter(str.isalpha, counts), key=lambda word: -counts[word])[:WORDS_COMPARED]
        if len(text) < 2 or not words:
            return ""
        encoder = encoder_of(self.model, "cpu")
        word_vectors = self._vectors_of(words, encoder)
        # What the model does not know lies near the middle, and would otherwise be near everything.
        middle = word_vectors.mean(0)
        [wanted] = _centred(encoder.encode([text]), middle)
        nearest = np.argsort(-(_centred(word_vectors, middle) @ wanted))[:NEAREST_WORDS]
        phrases = _phrases_with([words[place] for place in nearest], vocabulary)
        cosines = _centred(self._vectors_of(phrases, encoder), middle) @ wanted
        merits = cosines + [COMMON_BONUS * np.log(counts[one]) + PHRASE_BONUS * (" " in one) for one in phrases]
        best = merits.argmax()
        return phrases[best] if cosines[best] >= CLOSE_ENOUGH else ""

    def _vectors_of(self, phrases: Sequence[str], encoder: Encoder) -> NDArray[np.float32]:
        with shared_work(), self._embedding:
            if new := [phrase for phrase in phrases if phrase not in self._vectors]:
                self._vectors.update(zip(new, encoder.encode(new, short=True), strict=True))
        return np.array([self._vectors[phrase] for phrase in phrases], np.float32)


@cache
def translator_for(model: str) -> Translator | None:
    return None if model == WORDS_ALONE else Translator(model)


def _centred(vectors: NDArray[np.floating], middle: NDArray[np.float32]) -> NDArray[np.float32]:
    centred = vectors.astype(np.float32) - middle
    unit: NDArray[np.float32] = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-9)
    return unit


def _phrases_with(words: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Each word's commonest."""
    counts = vocabulary.title_phrases
    having: dict[str, list[str]] = {word: [] for word in words}
    for phrase in sorted(counts, key=lambda phrase: -counts[phrase]):
        for word in having.keys() & phrase.split():
            having[word].append(phrase)
    return list(dict.fromkeys(phrase for own in having.values() for phrase in own[: PHRASES_COMPARED // len(words)]))
