"""The words that set some disliked papers apart from the papers that a reader wants."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from digest.interests.grammar import telling_words
from digest.interests.vocabulary import Vocabulary
from digest.matching.paper_index import PaperIndex
from digest.ranking.documents import ABSTRACT_READ, Document
from digest.text.queries import Query
from digest.text.words import plain, stems_of, words_of, written_words

FEWEST_DISLIKES = 3
# A word that names what papers are about stands in titles, unlike "propose": in so many of the disliked ones,
# or in this share of the catalogue's papers that have it.
FEWEST_TITLES = 2
SHARE_IN_TITLES = 0.15
# Leaving out a word that more of the other matches have would take much that the reader never minded.
MOST_OF_OTHERS = 0.25
# The chance that so many dislikes have the word though the reader does not mind it. The first is for a word in three
# titles, which the reader can see that they share.
MOST_CHANCE_IN_TITLES = 0.02
MOST_CHANCE = 0.003
# Abstracts have many more words, and so more that they share by accident.
MOST_CHANCE_IN_ABSTRACTS = 0.0003
# The catalogue's share of a word counts as this many of the other matches.
CATALOGUE_WEIGHT = 5


@dataclass(frozen=True)
class SharedWords:
    text: str
    # The places of the disliked papers that have it.
    holders: frozenset[int]
    chance: float


def repeated_phrases(disliked: Sequence[Document], vocabulary: Vocabulary) -> dict[str, float]:
    """The words and pairs of words that name something in several of the papers, each with the chance allowed it."""
    spellings: dict[tuple[str, ...], set[str]] = defaultdict(set)
    papers: Counter[tuple[str, ...]] = Counter()
    titles: Counter[tuple[str, ...]] = Counter()
    for paper in disliked:
        own = {text: tuple(words_of(text)) for text in _phrases_in(f"{paper.title}. {paper.abstract[:ABSTRACT_READ]}")}
        for text, words in own.items():
            spellings[words].add(text)
        papers.update(set(own.values()))
        titles.update({own[text] for text in _phrases_in(paper.title)})
    found = {}
    for words in (words for words, count in papers.items() if count >= FEWEST_DISLIKES):
        text = min(spellings[words], key=lambda text: (len(text), text.swapcase()))
        if titles[words] >= FEWEST_DISLIKES:
            found[text] = MOST_CHANCE_IN_TITLES
        elif titles[words] >= FEWEST_TITLES:
            found[text] = MOST_CHANCE
        elif _names_a_subject(spellings[words], vocabulary):
            found[text] = MOST_CHANCE_IN_ABSTRACTS
    return found


def shared_words(
    disliked: Sequence[Document],
    wanted: PaperIndex,
    others: PaperIndex,
    query_of: Callable[[str], Query],
    vocabulary: Vocabulary,
) -> list[SharedWords]:
    """The phrases that many of the disliked papers have, no wanted text has, and few others have, the surest first.

    `query_of` says what leaving a phrase out would leave out.
    """
    index = PaperIndex(disliked)
    found = []
    for text, most_chance in repeated_phrases(disliked, vocabulary).items():
        query = query_of(text)
        holders = frozenset(index.select(query).nonzero()[0].tolist())
        if len(holders) < FEWEST_DISLIKES or wanted.select(query).any():
            continue
        in_catalogue = min(vocabulary.stems.get(stem, 0) for stem in stems_of(text)) / max(vocabulary.papers, 1)
        usual = (int(others.select(query).sum()) + CATALOGUE_WEIGHT * in_catalogue) / (len(others) + CATALOGUE_WEIGHT)
        # That few others lack a word does not show that none would have it.
        chance = _chance_of(len(holders), len(disliked), max(usual, in_catalogue, 1 / (len(others) + 10)))
        if usual <= MOST_OF_OTHERS and chance <= most_chance:
            found.append(SharedWords(text, holders, chance))
    # Of "video" and "video generation" in the same papers, the longer leaves out less.
    return sorted(found, key=lambda one: (-len(one.holders), one.chance, -len(one.text.split()), one.text))


def _names_a_subject(spellings: Collection[str], vocabulary: Vocabulary) -> bool:
    if not any(plain(text) in vocabulary.title_phrases for text in spellings):
        return False
    stem, *more = stems_of(min(spellings))
    return bool(more) or vocabulary.title_stems.get(stem, 0) >= SHARE_IN_TITLES * vocabulary.stems.get(stem, 0)


def _phrases_in(text: str) -> Iterator[str]:
    for clause in re.split(r"[^\w\s'’-]", text):
        # An acronym keeps its capitals, and other capitals mean nothing.
        words = [word.lower() if word[1:].islower() else word for word in written_words(clause)]
        telling = [word if len(word) > 1 and not word.isdigit() and telling_words(word) else "" for word in words]
        yield from filter(None, telling)
        yield from (" ".join(pair) for pair in pairwise(telling) if all(pair))


def _chance_of(least: int, papers: int, share: float) -> float:
    """The chance that at least so many of the papers have a word that this share of all papers has."""
    return sum(math.comb(papers, k) * share**k * (1 - share) ** (papers - k) for k in range(least, papers + 1))
