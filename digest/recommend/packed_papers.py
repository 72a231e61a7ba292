"""A pool's papers, in a quarter of the memory that their model instances take. A paper is made when it is asked for."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, cast

import numpy as np
from django.db import DEFAULT_DB_ALIAS
from django.utils.functional import SimpleLazyObject

from digest.papers.models import Paper
from digest.ranking.documents import Corpus, Packed, PackedDocuments

_FIELDS = [field.attname for field in Paper._meta.concrete_fields]
_TEXT_FIELDS = ("title", "abstract", "categories", "authors")
_OTHER_FIELDS = [name for name in _FIELDS if name not in (*_TEXT_FIELDS, "vector")]
# Many papers have the same value in each of these, so one copy of it serves them all.
_REPEATED = ("listed_on", "published", "source", "vector_model")
_other_values = attrgetter(*_OTHER_FIELDS)


class _LazyPaper(SimpleLazyObject):
    """A stand-in, like Django's `request.user`. Its id is at hand, so it can be compared without being unpacked."""

    pk: int

    def __init__(self, unpack: Callable[[], Paper], pk: int) -> None:
        super().__init__(unpack)
        vars(self)["pk"] = pk

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Paper) and other.pk == self.pk

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.pk)


class PackedPapers(Packed[Paper]):
    def __init__(self, papers: Iterable[Paper]) -> None:
        self._documents = PackedDocuments()
        self._others: list[tuple[Any, ...]] = []
        vectors = bytearray()
        first_copies: dict[object, object] = {}
        for paper in papers:
            self._documents.append(paper.document)
            values = zip(_OTHER_FIELDS, _other_values(paper), strict=True)
            self._others.append(
                tuple(first_copies.setdefault(value, value) if name in _REPEATED else value for name, value in values)
            )
            vectors += paper.vector
        # At the precision that the matcher works in, so that it needs no copy.
        rows = np.frombuffer(vectors, "<f2").astype(np.float32).reshape(len(self), -1 if vectors else 0)
        self.corpus = Corpus(self._documents, rows)

    def __len__(self) -> int:
        return len(self._others)

    def column(self, name: str) -> Sequence[Any]:
        """Each paper's value of a field that is not part of its text."""
        place = _OTHER_FIELDS.index(name)
        return [values[place] for values in self._others]

    def lazily(self, row: int) -> Paper:
        """The paper for a ranking of them all, of which few are looked at. It is unpacked when it is first read."""
        return cast(Paper, _LazyPaper(partial(self.unpack, row), self._others[row][_OTHER_FIELDS.index("id")]))

    def unpack(self, row: int) -> Paper:
        document = self._documents[row]
        values = dict(zip(_OTHER_FIELDS, self._others[row], strict=True))
        values |= {name: getattr(document, name) for name in _TEXT_FIELDS}
        values["vector"] = self.corpus.vectors[row].astype("<f2").tobytes()
        return Paper.from_db(DEFAULT_DB_ALIAS, _FIELDS, [values[name] for name in _FIELDS])
