"""What the ranker reads: papers and typed interests alike."""

import hashlib
import re
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from digest.text.words import fold

# The ranker and the vocabulary read so many characters of an abstract.
ABSTRACT_READ = 5_000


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


@dataclass(frozen=True)
class Corpus:
    documents: Sequence[Document]
    # A row a document, of no width when ranking by words alone.
    vectors: NDArray[np.float16]

    def __len__(self) -> int:
        return len(self.documents)

    def take(self, rows: Sequence[int]) -> "Corpus":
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
