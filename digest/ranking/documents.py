"""What the ranker reads: papers and typed interests alike."""

import hashlib
import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

# Long author lists share names by chance.
LONG_AUTHOR_LIST = 30
# Unicode does not take these for a letter with an accent, though people type them so.
PLAIN_LETTERS = str.maketrans(
    dict(zip("łŁøØđĐðÐħĦı", "llooddddhhi", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "ae", "œ": "oe", "Œ": "oe", "þ": "th", "Þ": "th"}
)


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


def shuffled_position(title: str) -> int:
    """A fixed, shuffled order of titles. Of a library that is too large to learn from whole, the first ones count."""
    return zlib.crc32("".join(filter(str.isalpha, title[:40])).lower().encode(errors="replace"))


def fold(text: str) -> str:
    """Lower case without accents."""
    return (text if text.isascii() else re.sub(r"[^\x00-\x7f]+", _without_accents, text)).casefold()


def _without_accents(run: re.Match[str]) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", run[0]) if not unicodedata.combining(char))


@lru_cache(maxsize=200_000)
def singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word.endswith("s") and word[-2] not in "siu" else word


def title_key(title: str) -> str:
    """The same for one title however it is cased, punctuated or braced."""
    return re.sub(r"[\W_]+", "", fold(title)) or title


def title_hash(title: str) -> int:
    """The title's key as a number that fits an index. It is stored, so it must not change."""
    return int.from_bytes(hashlib.sha256(title_key(title).encode()).digest()[:8], signed=True)


def name_key(name: str) -> str:
    """First and last name, without accents, hyphens or middle initials."""
    parts = name_parts(name)
    return " ".join(parts[:1] + parts[1:][-1:])


def name_parts(name: str) -> list[str]:
    """In plain letters, with the family name last."""
    family, comma, given = fold(name).translate(PLAIN_LETTERS).partition(",")
    return re.findall(r"\w+", re.sub(r"[-'’]", "", f"{given} {family}" if comma else family))
