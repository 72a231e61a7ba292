"""Let a reader's other interests settle the sense of a single word: "diffusion" beside "soft matter" and "colloids"."""

import math
from collections.abc import Sequence

from digest.interests.fields import discipline_of
from digest.interests.vocabulary import Vocabulary
from digest.text.words import WORD, plain, singular

# Unless one names a field, so many other interests must be plainly of one discipline. None may be of another.
FEWEST_AGREEING = 2
PLAINLY = 0.8
# The word has a sense of its own there if this share of its papers is.
OWN_SENSE = 0.04
# As if this many more papers had each word, spread evenly over the catalogue.
UNSEEN = 0.2


def discipline_meant(word: str, texts: Sequence[str], categories: Sequence[str], vocabulary: Vocabulary) -> str | None:
    """Return the discipline that the other interests' words and fields give the word, or None if they do not tell."""
    named = list(filter(None, map(discipline_of, categories)))
    plain_ones = named + list(filter(None, (_plain_discipline(text, vocabulary) for text in texts)))
    if len(set(plain_ones)) != 1 or (len(plain_ones) < FEWEST_AGREEING and not named):
        return None
    counts = _papers_by_discipline(word, vocabulary)
    share = counts.get(plain_ones[0], 0) / max(sum(counts.values()), 1)
    return plain_ones[0] if OWN_SENSE <= share < PLAINLY else None


def _plain_discipline(text: str, vocabulary: Vocabulary) -> str | None:
    """Return the discipline that nearly all papers with these words are in, by naive Bayes.

    A large discipline gets no head start, or everyday words would all seem to be its own.
    """
    known = [counts for word in WORD.findall(text) if any((counts := _papers_by_discipline(word, vocabulary)).values())]
    sizes = vocabulary.discipline_sizes
    if not known:
        return None
    logs = {
        name: sum(math.log(counts[name] / size + UNSEEN / vocabulary.papers) for counts in known)
        for name, size in sizes.items()
    }
    best = max(logs, key=lambda name: logs[name])
    return best if sum(math.exp(log - logs[best]) for log in logs.values()) <= 1 / PLAINLY else None


def _papers_by_discipline(word: str, vocabulary: Vocabulary) -> dict[str, int]:
    return {name: words.get(singular(plain(word)), 0) for name, words in vocabulary.discipline_words.items()}
