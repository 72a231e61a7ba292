"""Read another language as the catalogue's own English phrases, by a multilingual model."""

import re
import threading
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from digest.interests.vocabulary import Vocabulary
from digest.plumbing.idle_release import KeptWhileUsed
from digest.plumbing.shared_work import shared_work
from digest.ranking.encoder import WORDS_ALONE, Encoder, passing_encoder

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
# A single word in plain letters, such as "tokamak", is more often jargon that neither the model nor the papers know.
CLOSE_ENOUGH_FOR_A_WORD = 0.85


def _load_language_detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


# It takes 80 MB, and most of a second to load.
_language_detector = KeptWhileUsed(_load_language_detector)


def looks_foreign(text: str) -> bool:
    """Tell whether words that neither the catalogue nor the dictionary has are foreign, and not names or jargon."""
    likelihoods = dict(_language_detector.get().rank(text))
    return bool(max(likelihoods[language] for language in LATIN_LANGUAGES) - likelihoods["en"] > LANGUAGE_MARGIN)


def is_written_in(text: str, language: str) -> bool:
    """Tell whether the text could well be in the language with this code, such as de or zh-hans."""
    likelihoods = dict(_language_detector.get().rank(text))
    return bool(max(likelihoods.values()) - likelihoods[language.partition("-")[0]] <= LANGUAGE_MARGIN)


class _TitleWords(NamedTuple):
    words: list[str]
    centred_vectors: NDArray[np.float32]
    middle: NDArray[np.float32]
    # The phrases that have each word, commonest first.
    phrases: dict[str, list[str]]


class Translator:
    """A translator into the catalogue's phrases. Its model is in memory only while texts need it."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._vectors: dict[str, NDArray[np.float16]] = {}
        self._embedding = threading.Lock()
        self._encoder = KeptWhileUsed(partial(passing_encoder, model))
        self._title_words: WeakKeyDictionary[Vocabulary, _TitleWords] = WeakKeyDictionary()

    def translate(self, text: str, vocabulary: Vocabulary) -> str:
        """Return the phrase of the catalogue's titles that is closest to the text. It is empty if none comes close."""
        if len(text) < 2 or not any(map(str.isalpha, vocabulary.title_phrases)):
            return ""
        encoder = self._encoder.get()
        if vocabulary not in self._title_words:
            self._title_words[vocabulary] = self._index_title_words(vocabulary, encoder)
        words, word_vectors, middle, phrases_by_word = self._title_words[vocabulary]
        [wanted] = _centred(encoder.encode([text]), middle)
        nearest = [words[place] for place in np.argsort(-(word_vectors @ wanted))[:NEAREST_WORDS]]
        each = PHRASES_COMPARED // len(nearest)
        phrases = list(dict.fromkeys(phrase for word in nearest for phrase in phrases_by_word[word][:each]))
        counts = vocabulary.title_phrases
        cosines = _centred(self._vectors_of(phrases, encoder), middle) @ wanted
        merits = cosines + [COMMON_BONUS * np.log(counts[one]) + PHRASE_BONUS * (" " in one) for one in phrases]
        best = merits.argmax()
        least = CLOSE_ENOUGH_FOR_A_WORD if text.isascii() and text.isalpha() else CLOSE_ENOUGH
        return phrases[best] if cosines[best] >= least else ""

    @shared_work()
    def _index_title_words(self, vocabulary: Vocabulary, encoder: Encoder) -> _TitleWords:
        counts = vocabulary.title_phrases
        commonest = sorted(counts, key=lambda phrase: -counts[phrase])
        words = list(filter(str.isalpha, commonest))[:WORDS_COMPARED]
        having: dict[str, list[str]] = {word: [] for word in words}
        for phrase in commonest:
            for word in having.keys() & phrase.split():
                having[word].append(phrase)
        vectors = self._vectors_of(words, encoder)
        # What the model does not know lies near the middle, and would otherwise be near everything.
        middle = vectors.mean(0)
        return _TitleWords(words, _centred(vectors, middle), middle, having)

    def _vectors_of(self, phrases: Sequence[str], encoder: Encoder) -> NDArray[np.float32]:
        with self._embedding:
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
