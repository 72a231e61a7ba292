"""What the ranker reads: papers and typed interests alike."""

import hashlib
import json
import re
import zlib
from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from digest.text.words import fold

# The ranker and the vocabulary read so many characters of an abstract.
ABSTRACT_READ = 5_000

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    abstract: str = ""
    categories: Sequence[str] = ()
    authors: Sequence[str] = ()
    # Those that the source told from given names.
    family_names: Collection[str] = ()

    @property
    def text(self) -> str:
        """The text that the encoder embeds."""
        return f"{self.title}. {self.abstract}" if self.abstract else self.title


class Packed(Sequence[Item]):
    """A list whose items are kept in a smaller form, and made anew each time that one is read."""

    @abstractmethod
    def unpack(self, row: int) -> Item: ...

    @overload
    def __getitem__(self, rows: int) -> Item: ...

    @overload
    def __getitem__(self, rows: slice) -> list[Item]: ...

    def __getitem__(self, rows: int | slice) -> Item | list[Item]:
        return list(map(self.unpack, range(len(self))[rows])) if isinstance(rows, slice) else self.unpack(rows)


class PackedDocuments(Packed[Document]):
    """Documents as compressed JSON, which takes a third of the memory of their strings and lists."""

    def __init__(self, packed: Iterable[bytes] = ()) -> None:
        self._packed = list(packed)

    def __len__(self) -> int:
        return len(self._packed)

    def append(self, document: Document) -> None:
        lists = document.categories, document.authors, document.family_names
        self._packed.append(zlib.compress(json.dumps([document.title, document.abstract, *lists]).encode(), 1))

    def unpack(self, row: int) -> Document:
        title, abstract, categories, authors, family_names = json.loads(zlib.decompress(self._packed[row]).decode())
        return Document(title, abstract, categories, authors, family_names or ())

    def take(self, rows: Iterable[int]) -> "PackedDocuments":
        return PackedDocuments(self._packed[row] for row in rows)


@dataclass(frozen=True)
class Corpus:
    documents: Sequence[Document]
    # A row a document, of no width when ranking by words alone.
    vectors: NDArray[np.floating]

    def __len__(self) -> int:
        return len(self.documents)

    def take(self, rows: Sequence[int]) -> "Corpus":
        if isinstance(self.documents, PackedDocuments):
            return Corpus(self.documents.take(rows), self.vectors[list(rows)])
        return Corpus([self.documents[row] for row in rows], self.vectors[list(rows)])


def shuffled_position(title: str) -> int:
    """Return the title's place in a fixed, shuffled order. Of a very large library, only the first papers count."""
    return zlib.crc32("".join(filter(str.isalpha, title[:40])).lower().encode(errors="replace"))


def title_key(title: str) -> str:
    """Return a key that is the same for one title however it is cased, punctuated or braced."""
    return re.sub(r"[\W_]+", "", fold(title)) or title


def title_hash(title: str) -> int:
    """Return the title's key as a number that fits an index. It is stored, so it must not change."""
    return int.from_bytes(hashlib.sha256(title_key(title).encode()).digest()[:8], signed=True)
