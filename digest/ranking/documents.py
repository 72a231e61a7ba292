"""What the ranker reads: papers and typed interests alike."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    abstract: str = ""
    categories: Sequence[str] = ()

    @property
    def text(self) -> str:
        """What the encoder embeds."""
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


def fold(text: str) -> str:
    """Lower case without accents."""
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return text.casefold()


def title_key(title: str) -> str:
    """The same for one title however it is cased, punctuated or braced."""
    return re.sub(r"[\W_]+", "", fold(title)) or title


def name_key(name: str) -> str:
    """First and last name, without accents, hyphens or middle initials."""
    family, comma, given = fold(name).partition(",")
    parts = re.findall(r"\w+", re.sub(r"[-'’]", "", f"{given} {family}" if comma else family))
    return " ".join(parts[:1] + parts[1:][-1:])
