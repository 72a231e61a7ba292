"""The abstract of a reader's own draft: its vector, its nearest sentence in a paper, and how close is close."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from digest.ranking.documents import Document
from digest.ranking.encoder import Encoder
from digest.text.words import words_of

MAX_DRAFT = 5_000
FEWEST_DRAFT_WORDS = 25
# A paper that scores this much is worth telling of. `python -m benchmarks.drafts` shows what each value gives.
THRESHOLD = 0.36
THRESHOLD_BY_WORDS = 0.14
MOST_SENTENCES = 40
LONGEST_SENTENCE = 400
# Embedding all of a paper's would be the greater part of checking watches, and seldom finds a much closer one.
SENTENCES_COMPARED = 2
# One paper is close to many drafts.
SENTENCES_KEPT = 5_000


@dataclass(frozen=True)
class Draft:
    text: str
    # Of the text as it stands, which sentences are compared with.
    whole: NDArray[np.float32]
    # Of the text and its sentences together, which papers are compared with.
    vector: NDArray[np.float32]

    @property
    def has_meaning(self) -> bool:
        return len(self.vector) > 0


def threshold_for(has_meaning: bool) -> float:
    return THRESHOLD if has_meaning else THRESHOLD_BY_WORDS


def as_document(draft: str) -> Document:
    """Return the draft as a document. Its first sentence counts as its title, which it often is."""
    first, *rest = _sentences(draft)
    return Document(first, " ".join(rest))


def embed_draft(text: str, encoder: Encoder) -> Draft:
    """Embed the draft. The model reads only the start of a text, so its sentences count as much as the whole."""
    [whole] = encoder.encode([text]).astype(np.float32)
    mean = encoder.encode(_sentences(text)[:MOST_SENTENCES]).astype(np.float32).mean(0)
    return Draft(text, whole, np.asarray((whole + mean / (np.linalg.norm(mean) + 1e-9)) / 2, np.float32))


def closest_sentence(draft: Draft, sentences: Sequence[str], encoder: Encoder) -> str:
    """Return the sentence that is closest in meaning, of the few that share the most words with the draft."""
    return closest_sentences(draft, [sentences], encoder)[0]


def closest_sentences(draft: Draft, papers: Sequence[Sequence[str]], encoder: Encoder) -> list[str]:
    """Return `closest_sentence` for the sentences of each paper. They are embedded together, which is quicker."""
    words = _long_words(draft.text)
    compared = [
        sorted(filter(None, own[:MOST_SENTENCES]), key=lambda one: -len(words & _long_words(one)))[:SENTENCES_COMPARED]
        for own in papers
    ]
    vectors = _vectors_of([sentence for own in compared for sentence in own], encoder)
    closest = (max(own, key=lambda one: float(vectors[one] @ draft.whole), default="") for own in compared)
    return [textwrap.shorten(sentence, LONGEST_SENTENCE, placeholder="…") for sentence in closest]


def _vectors_of(sentences: Sequence[str], encoder: Encoder) -> dict[str, NDArray[np.float16]]:
    places = {sentence: _place_for(sentence, encoder) for sentence in sentences}
    if new := [sentence for sentence, place in places.items() if not place]:
        for sentence, vector in zip(new, encoder.encode(new), strict=True):
            places[sentence].append(vector.copy())
    return {sentence: place[0] for sentence, place in places.items()}


@lru_cache(SENTENCES_KEPT)
def _place_for(sentence: str, encoder: Encoder) -> list[NDArray[np.float16]]:
    """Where the sentence's vector is kept. It is empty until that has been worked out."""
    return []


def _sentences(draft: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+(?=[A-Z])", draft.strip())


def _long_words(text: str) -> set[str]:
    return {word for word in words_of(text) if len(word) > 4}
