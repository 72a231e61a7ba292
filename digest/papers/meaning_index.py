"""Every listed paper's vector in this process's memory, at a byte a number: 115 MB for 300,000 papers."""

import threading
from array import array
from collections.abc import Collection
from functools import lru_cache

import numpy as np
from django.conf import settings
from django.utils import timezone
from numpy.typing import NDArray

from digest.papers.id_sets import IdSet
from digest.papers.models import NEVER_LISTED, Paper
from digest.plumbing.shared_work import shared_work

# Rows are kept in blocks small enough to be scored within the CPU's cache.
BLOCK = 1_024
# No number in a unit vector of text comes near 127 / SCALE.
SCALE = 320
# So many papers have their cosine worked out, which is enough to hold nearly all of the nearest 150.
NEAR_BY_SIGNS = 5_000


class Closeness:
    """The cosine between one vector and each paper, by the paper's id."""

    def __init__(self, cosines: NDArray[np.float32] | None = None) -> None:
        self.cosines = np.zeros(0, np.float32) if cosines is None else cosines

    def of(self, pk: int) -> float:
        return float(self.cosines[pk]) if pk < len(self.cosines) else 0

    def nearest(self, count: int, floor: float) -> list[int]:
        ids = np.flatnonzero(self.cosines >= floor)
        return list(ids[np.argsort(-self.cosines[ids], kind="stable")[:count]].tolist())


class MeaningIndex:
    """The papers' vectors from one model, held in memory to find those near a given vector.

    Rows are in the order of loading, so the gaps that retention leaves among the ids take no room.
    """

    def __init__(self, model: str) -> None:
        self.model = model
        self.loaded_batch = -1
        self.blocks: list[NDArray[np.int8]] = []
        self.ids = array("q")
        self.signs: NDArray[np.uint64] | None = None
        self.loading = threading.Lock()

    def catch_up(self) -> None:
        with self.loading:
            rows = Paper.objects.filter(vector_batch__gt=self.loaded_batch)
            latest = self.loaded_batch
            # The model and the day are checked here, since in the query they would lead it to the wrong index.
            columns = rows.values_list("pk", "vector_batch", "vector_model", "listed_on", "vector")
            for pk, batch, model, listed_on, vector in columns.iterator():
                latest = max(latest, batch)
                if model == self.model and listed_on != NEVER_LISTED and vector:
                    self._add(pk, np.frombuffer(vector, "<f2"))
            self.loaded_batch = latest

    def closeness_to(self, vector: NDArray[np.floating], among: IdSet | None = None) -> Closeness:
        query = np.asarray(vector, np.float32) / SCALE
        ids = np.asarray(self.ids[:])
        if not (len(query) and len(ids)):
            return Closeness()
        # vecdot stays on one core, which leaves the other to whatever is being embedded.
        by_row = np.concatenate([np.vecdot(rows.astype(np.float32), query) for rows in self.blocks])
        cosines = np.zeros(ids.max() + 1, np.float32)
        # Of a paper that was embedded twice, the later row wins.
        cosines[ids] = by_row[: len(ids)] if among is None else by_row[: len(ids)] * among.has(ids)
        return Closeness(cosines)

    def near(self, vector: NDArray[np.floating], also: Collection[int] = (), among: IdSet | None = None) -> Closeness:
        """The vector's cosine with the papers that could be among the nearest, and those in `also`; 0 for the rest.

        With `among`, the nearest are sought among those papers alone.
        The share of two vectors' numbers that have the same sign tells their cosine roughly, at a tenth of the cost.
        """
        count = len(self.ids)
        if count <= 4 * NEAR_BY_SIGNS or not len(vector):
            return self.closeness_to(vector, among)
        ids = np.frombuffer(self.ids[:count], np.int64)
        signs = self._signs_of_whole_blocks(count // BLOCK)
        unlike = np.zeros(count, np.uint16)
        for own, word in zip(signs, _signs(np.asarray(vector)[None])[:, 0], strict=True):
            unlike[: len(own)] += np.bitwise_count(own ^ word)
        is_wanted = None if among is None else among.has(ids)
        most = np.searchsorted(
            np.bincount(unlike if is_wanted is None else unlike[is_wanted]).cumsum(), NEAR_BY_SIGNS + BLOCK
        )
        is_near = unlike <= most if is_wanted is None else (unlike <= most) & is_wanted
        cosines = np.zeros(ids.max() + 1, np.float32)
        is_asked = np.zeros(len(cosines), bool)
        is_asked[[pk for pk in also if pk < len(cosines)]] = True
        rows = np.flatnonzero(is_near | is_asked[ids])
        by_block = np.split(rows % BLOCK, np.searchsorted(rows, np.arange(BLOCK, count, BLOCK)))
        chosen = np.concatenate([block[own] for block, own in zip(self.blocks, by_block, strict=False)])
        cosines[ids[rows]] = np.vecdot(chosen.astype(np.float32), np.asarray(vector, np.float32) / SCALE)
        return Closeness(cosines)

    def _signs_of_whole_blocks(self, count: int) -> NDArray[np.uint64]:
        """The signs of the vectors in the first `count` blocks, worked out once.

        The block that is still being filled has none, so all its rows count as near.
        """
        signs = self.signs
        if signs is None or signs.shape[1] < count * BLOCK:
            known = [] if signs is None else [signs]
            new = self.blocks[sum(part.shape[1] for part in known) // BLOCK : count]
            signs = self.signs = np.concatenate([*known, *map(_signs, new)], axis=1)
        return signs[:, : count * BLOCK]

    def _add(self, pk: int, vector: NDArray[np.float16]) -> None:
        if len(self.ids) % BLOCK == 0:
            self.blocks.append(np.zeros((BLOCK, len(vector)), np.int8))
        self.blocks[-1][len(self.ids) % BLOCK] = (vector.astype(np.float32) * SCALE).round().clip(-127, 127)
        self.ids.append(pk)


def _signs(rows: NDArray[np.number]) -> NDArray[np.uint64]:
    """The signs of the rows' numbers, a bit for each, in words of 64.

    There is a column for each row, so that one word of all is read in one sweep.
    """
    bits = np.packbits(rows > 0, axis=1)
    return np.ascontiguousarray(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64).T)


@lru_cache(maxsize=1)
def _index_of(model: str, month: int) -> MeaningIndex:
    return MeaningIndex(model)


def is_first_loading() -> bool:
    index = _index_of(settings.DIGEST_MODEL, timezone.now().month)
    return index.loaded_batch < 0 and index.loading.locked()


@shared_work()
def meaning_index() -> MeaningIndex:
    """This process's index of the papers' vectors, brought up to date.

    It is loaded afresh once a month, which drops the papers that have been deleted.
    """
    index = _index_of(settings.DIGEST_MODEL, timezone.now().month)
    index.catch_up()
    return index
