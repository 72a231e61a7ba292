"""Answer queries about papers that are in memory. Each part is indexed when a query first asks for it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from digest.matching.printed_names import PrintedNames
from digest.ranking.documents import Document, title_key
from digest.sources.records import ORIGINS
from digest.text.name_matching import Fit, NameCounts, TypedName, printed_forms
from digest.text.names import spellings_of
from digest.text.queries import UNCATEGORISED, AllOf, AnyOf, Author, Category, Part, Query, Words
from digest.text.words import stems_of, words_of

LONGEST_ABSTRACT = 50_000
# It stands between texts, so that no phrase runs from one into the next.
GAP = ""

Mask = NDArray[np.bool_]


def words_in(document: Document, part: Part) -> list[str]:
    """The folded words of one part of the paper, in their order."""
    if part == Part.AUTHORS:
        return [word for name in document.authors for one in spellings_of(name) for word in (*words_of(one), GAP)]
    return words_of(document.title if part == Part.TITLE else document.abstract[:LONGEST_ABSTRACT])


def category_keys(document: Document) -> set[str]:
    """The keys of the paper's categories and of their archives."""
    keys = {Category(code).key for code in document.categories}
    return {*keys, *(key.partition(".")[0] for key in keys), *([] if keys - ORIGINS else [UNCATEGORISED.key])}


class Postings:
    """The words of many texts, end to end, and the places at which each word stands."""

    def __init__(self, texts: Iterable[Iterable[str]]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        stream = array("i", [numbers[GAP]])
        lengths = [0]
        for text in texts:
            stream.extend(map(numbers.__getitem__, text))
            stream.append(0)
            lengths.append(len(stream))
        self._numbers = dict(numbers)
        self._stream = np.asarray(stream).astype(np.min_scalar_type(len(numbers)))
        del stream
        self._texts = np.repeat(np.arange(len(lengths) - 1, dtype=np.min_scalar_type(len(lengths))), np.diff(lengths))
        self._places, self._starts = _places_by_number(self._stream, len(numbers))

    def texts_with(self, words: Sequence[str]) -> NDArray[np.int32]:
        """A text's number for each time that it has these words in a row. A word that ends in a star is a beginning."""
        numbers = list(map(self._numbers_of, words))
        if not (numbers and all(numbers) and all(words)):
            return np.zeros(0, np.int32)
        if len(numbers) == len(numbers[0]) == 1:
            return self._texts[self._places_of(numbers[0][0])].astype(np.int32)
        places = [list(map(self._places_of, own)) for own in numbers]
        rarest = min(range(len(words)), key=lambda word: sum(map(len, places[word])))
        firsts = np.concatenate(places[rarest]) - rarest
        for offset, own in enumerate(numbers):
            if offset != rarest:
                found = self._stream.take(firsts + offset, mode="clip")
                firsts = firsts[np.isin(found, own) if own[1:] else found == own[0]]
        return self._texts[firsts].astype(np.int32)

    def _places_of(self, number: int) -> NDArray[np.int32]:
        return self._places[self._starts[number] : self._starts[number + 1]]

    def _numbers_of(self, word: str) -> list[int]:
        if word.endswith("*"):
            return [number for known, number in self._numbers.items() if known.startswith(word[:-1])]
        return [self._numbers[word]] if word in self._numbers else []


def _places_by_number(stream: NDArray[np.integer], count: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The places of the stream, sorted by the number at each, and where each number's places start.

    Turning a sparse table over is such a sort, in a fraction of the memory and the time that `argsort` takes.
    """
    import scipy.sparse

    cells = np.ones(len(stream), bool), stream.astype(np.int32), np.arange(len(stream) + 1, dtype=np.int32)
    by_number = scipy.sparse.csr_matrix(cells, (len(stream), count)).tocsc()
    return by_number.indices, by_number.indptr


class PaperIndex:
    """Papers that can be asked about by words, categories and authors. A paper is known by its row."""

    def __init__(self, documents: Sequence[Document], name_counts: NameCounts | None = None) -> None:
        self.documents = documents
        self.name_counts = name_counts or NameCounts()
        self._words: dict[Part, Postings] = {}

    def __len__(self) -> int:
        return len(self.documents)

    def select(self, query: Query) -> Mask:
        """Which of the papers answer the query."""
        selected = np.full(len(self), isinstance(query, AllOf))
        match query:
            case Words():
                for part in query.parts:
                    for words in query.spellings:
                        selected[self._words_in(part).texts_with(words)] = True
            case Category():
                selected[self._categories.texts_with([query.key.rstrip("*")])] = True
            case Author():
                selected[list(self.bearers(query.name))] = True
            case AnyOf():
                for one in query.queries:
                    selected |= self.select(one)
            case AllOf():
                for one in query.queries:
                    selected &= self.select(one)
                selected &= ~self.select(AnyOf(query.without))
        return selected

    def bearers(self, name: str) -> dict[int, tuple[Fit, str]]:
        """For each paper by someone of that name: how well the name fits, and how the paper prints it."""
        typed = TypedName(name, self.name_counts)
        found: dict[int, tuple[Fit, str]] = {}
        for key in {form.key for form in typed.forms}:
            for (printed, family_names), rows in self._names.with_key(key):
                if fit := typed.fit_of(printed_forms(printed, family_names)):
                    found |= {row: max((fit, printed), found.get(row, (fit, printed))) for row in rows}
        return found

    @cached_property
    def stems(self) -> Postings:
        """The stems of each paper's text. The title stands twice, and so counts double."""
        return Postings(
            2 * [*stems_of(one.title), GAP] + stems_of(one.abstract[:LONGEST_ABSTRACT]) for one in self.documents
        )

    @cached_property
    def rows_by_title(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, document in enumerate(self.documents):
            rows[title_key(document.title)].append(row)
        return dict(rows)

    @cached_property
    def _categories(self) -> Postings:
        return Postings(map(category_keys, self.documents))

    @cached_property
    def _names(self) -> PrintedNames:
        return PrintedNames(self.documents)

    def _words_in(self, part: Part) -> Postings:
        if part not in self._words:
            self._words[part] = Postings(words_in(document, part) for document in self.documents)
        return self._words[part]
