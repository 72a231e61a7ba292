"""The names that papers print, found by their keys. A week has some 30,000, so they are kept in arrays."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from zlib import crc32

import numpy as np

from digest.ranking.documents import Document
from digest.text.name_matching import printed_forms

# A name, and the family names that its paper's source gave.
Printed = tuple[str, tuple[str, ...]]


class PrintedNames:
    def __init__(self, documents: Iterable[Document]) -> None:
        # A collaboration prints thousands again and again, so each name is read once.
        numbers: dict[Printed, int] = defaultdict(count().__next__)
        printings, rows = array("i"), array("i")
        for row, document in enumerate(documents):
            family_names = tuple(document.family_names)
            printings.extend(numbers[name, family_names] for name in document.authors)
            rows.extend([row] * len(document.authors))
        self._names = [name for name, _ in numbers]
        self._family_names = [family_names for _, family_names in numbers]
        self._rows = _Lists(printings, rows)
        hashes, owners = array("q"), array("i")
        for number, printed in enumerate(numbers):
            for key in _keys_of(*printed):
                hashes.append(_hash(key))
                owners.append(number)
        self._numbers = _Lists(hashes, owners)

    def with_key(self, key: str) -> Iterator[tuple[Printed, list[int]]]:
        """Each name that has the key, with the rows of its papers."""
        for number in dict.fromkeys(self._numbers.of(_hash(key))):
            printed = self._names[number], self._family_names[number]
            # Two keys can have one hash.
            if key in _keys_of(*printed):
                yield printed, self._rows.of(number)


class _Lists:
    """For each number, the values that came with it, in their order."""

    def __init__(self, numbers: Iterable[int], values: Iterable[int]) -> None:
        order = np.argsort(np.asarray(numbers), kind="stable")
        self._numbers, self._values = np.asarray(numbers, np.int64)[order], np.asarray(values)[order]

    def of(self, number: int) -> list[int]:
        start, end = self._numbers.searchsorted([number, number + 1])
        return list(self._values[start:end].tolist())


@lru_cache(maxsize=5_000)
def _keys_of(name: str, family_names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({form.key for form in printed_forms(name, family_names)})


def _hash(key: str) -> int:
    return crc32(key.encode(errors="replace"))
