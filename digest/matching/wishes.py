"""A row of a reader's list, once its text has been read. The matcher and the ranker take these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from digest.interests.reading import Reading, Term
from digest.matching.grades import Grade
from digest.matching.namesakes import Person
from digest.ranking.documents import Corpus, Document
from digest.text.queries import NOTHING, UNCATEGORISED, AllOf, AnyOf, Query, Words, any_category, leaves_of
from digest.text.query_language import query_or_words


@dataclass(frozen=True)
class CollectedPapers:
    # Those that likeness goes by, which are all of them unless they are very many.
    read: Corpus
    # Of all their titles. An imported paper may be in the catalogue under another id, and is no news then either.
    title_hashes: frozenset[int]


@dataclass(eq=False)
class Wish:
    # As the reader knows it.
    name: str
    # A paper matches if it answers `certain`, is on `subject`, is close to `draft`, is by `author` or is like
    # those `collected`.
    certain: Query = NOTHING
    subject: Term | None = None
    draft: str = ""
    author: str = ""
    # The one bearer of the author's name who is meant, if the name is common.
    person: Person | None = None
    # No paper matches that answers one of these.
    without: tuple[Query, ...] = ()
    # For a typed subject, how its text was read.
    reading: Reading | None = None
    # The words that a paper's card quotes where its abstract has them.
    quoted: Term | None = None
    # The text that the ranker learns from, and its embedding. An author has neither.
    example: Document | None = None
    vector: NDArray[np.floating] | None = None
    collected: CollectedPapers | None = None
    # What a judge has said of the subject's candidates, by the keys of their titles.
    grades: Mapping[str, Grade] = field(default_factory=dict)


def wish_for_subject(text: str, reading: Reading) -> Wish:
    wanted = reading.wanted
    return Wish(
        text,
        certain=NOTHING if wanted.text else any_category(wanted.categories),
        subject=wanted if wanted.text else None,
        without=queries_of(reading.without),
        reading=reading,
        quoted=wanted,
        example=Document(wanted.spelled_out or text),
    )


def wish_for_topic(name: str, description: str, categories: Sequence[str], keywords: Sequence[str]) -> Wish:
    return Wish(
        name,
        certain=topic_listing(categories, keywords),
        subject=Term(f"{name}. {description}", categories=tuple(categories)),
        quoted=Term(", ".join(keywords)),
        example=Document(name, description),
    )


def wish_for_words(text: str) -> Wish:
    query = query_or_words(text)
    wanted = ", ".join(leaf.text for leaf in leaves_of(query, with_unwanted=False) if isinstance(leaf, Words))
    return Wish(text, certain=query, quoted=Term(wanted), example=Document(wanted or text))


def give_papers(wish: Wish, collected: CollectedPapers) -> None:
    """Have the wish match what is like these papers. The ranker learns from their titles and their mean vector."""
    mean = collected.read.vectors.mean(axis=0, dtype=np.float32)
    wish.collected = collected
    wish.example = Document("", ". ".join(document.title for document in collected.read.documents))
    wish.vector = mean / (np.linalg.norm(mean) + 1e-9)


def topic_listing(categories: Sequence[str], keywords: Sequence[str]) -> Query:
    """The papers that are on a topic for certain."""
    if not keywords:
        return any_category(categories)
    with_words = AnyOf(tuple(map(Words, keywords)))
    return AllOf((with_words, within(categories))) if categories else with_words


def within(categories: Sequence[str]) -> Query:
    """The papers in these categories, and those that have none and so must be judged by their words."""
    return AnyOf((any_category(categories), UNCATEGORISED))


def queries_of(unwanted: Sequence[Term]) -> tuple[Query, ...]:
    return tuple(term.mentions for term in unwanted)


def left_out_of_everything(readings: Sequence[Reading]) -> tuple[Query, ...]:
    """What the exclusions that stand alone among these readings leave out."""
    return queries_of([term for reading in readings if reading.is_exclusion for term in reading.without])
