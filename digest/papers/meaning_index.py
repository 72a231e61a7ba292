"""Every paper's vector in this process's memory, at a byte a number: 115 MB for 300,000 papers."""

import threading
from functools import lru_cache

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from digest.papers.models import Paper

# A paper's row is its id, in blocks small enough to be scored within the CPU's cache.
BLOCK = 1_024
# No number in a unit vector of text comes near 127 / SCALE.
SCALE = 320


class Closeness:
    """The cosine between one vector and each paper."""

    def __init__(self, by_block: dict[int, NDArray[np.float32]]) -> None:
        self.by_block = by_block

    def of(self, pk: int) -> float:
        block = self.by_block.get(pk // BLOCK)
        return 0 if block is None else float(block[pk % BLOCK])

    def nearest(self, count: int, floor: float) -> list[int]:
        if not self.by_block:
            return []
        cosines, numbers = np.concatenate(list(self.by_block.values())), list(self.by_block)
        places = np.flatnonzero(cosines >= floor)
        best = places[np.argsort(-cosines[places], kind="stable")[:count]].tolist()
        return [numbers[place // BLOCK] * BLOCK + place % BLOCK for place in best]


class MeaningIndex:
    def __init__(self, model: str) -> None:
        self.model, self.loaded_batch = model, -1
        self.blocks: dict[int, NDArray[np.int8]] = {}
        self.loading = threading.Lock()

    def catch_up(self) -> None:
        with self.loading:
            rows = Paper.objects.filter(vector_batch__gt=self.loaded_batch)
            latest = self.loaded_batch
            # The model is checked here, since naming it in the query would lead the database to the wrong index.
            for pk, batch, model, vector in rows.values_list("pk", "vector_batch", "vector_model", "vector").iterator():
                latest = max(latest, batch)
                if model == self.model and vector:
                    self._put(pk, np.frombuffer(vector, "<f2"))
            self.loaded_batch = latest

    def closeness_to(self, vector: NDArray[np.floating]) -> Closeness:
        query = np.asarray(vector, np.float32) / SCALE
        blocks = self.blocks.copy() if len(query) else {}
        # vecdot stays on one core, which leaves the other to whatever is being embedded.
        return Closeness({key: np.vecdot(rows.astype(np.float32), query) for key, rows in blocks.items()})

    def _put(self, pk: int, vector: NDArray[np.float16]) -> None:
        if pk // BLOCK not in self.blocks:
            self.blocks[pk // BLOCK] = np.zeros((BLOCK, len(vector)), np.int8)
        self.blocks[pk // BLOCK][pk % BLOCK] = (vector.astype(np.float32) * SCALE).round().clip(-127, 127)


_index_of = lru_cache(maxsize=1)(MeaningIndex)


def meaning_index() -> MeaningIndex:
    index = _index_of(settings.DIGEST_MODEL)
    index.catch_up()
    return index
