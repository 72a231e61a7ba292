"""The released indexes of words and authors. They now ask the one index that the matcher uses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from digest.matching.authorship import papers_of
from digest.matching.namesakes import Person
from digest.matching.paper_index import PaperIndex
from digest.ranking.documents import Document
from digest.ranking.features import Features
from digest.text.name_matching import NameCounts
from digest.text.queries import Category, Query, Words


class CategoryIndex:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._index = PaperIndex(documents)

    def in_category(self, name: str) -> set[int]:
        return self._rows(Category(name))

    def _rows(self, query: Query) -> set[int]:
        return set(np.flatnonzero(self._index.select(query)).tolist())


class MentionIndex(CategoryIndex):
    def rows(self, term: str) -> list[int]:
        return sorted(self.with_words(term) | self.in_category(term))

    def with_words(self, phrase: str) -> set[int]:
        return self._rows(Words(phrase))


@dataclass(frozen=True)
class Work:
    authors: Sequence[str]
    categories: Sequence[str]


class AuthorIndex:
    """Finds the works of an author.

    People are told apart by their co-authors and categories, so features no longer count.
    """

    def __init__(self, works: Sequence[Work], features: Features) -> None:
        self.works = works
        self.features = features
        documents = [Document("", categories=work.categories, authors=work.authors) for work in works]
        self._index = PaperIndex(documents, NameCounts.of(name for work in works for name in work.authors))

    def has(self, name: str) -> bool:
        return bool(self._index.bearers(name))

    def papers_by(self, name: str, source: Work, sources: Features, place: int) -> list[int]:
        return sorted(papers_of(self._index, name, Person.of(name, source.authors, source.categories)))
