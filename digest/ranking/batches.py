"""Split readers into batches of like size that fit the device's memory."""

from collections.abc import Callable

import torch
from torch import Tensor

from digest.ranking.candidates import Candidates
from digest.ranking.packed_readers import Readers

# More would not be faster on a CPU.
CPU_BATCH_BYTES = 250_000_000
# A reader with so many is work enough alone, so smaller batches of them are no slower.
MANY_LABELS = 150
GPU_BATCH_BYTES = 8_000_000_000
BYTES_A_LABEL = 18_000


def for_each_batch(readers: Readers, candidates: Candidates, work: Callable[[Tensor], None]) -> None:
    """Call `work` on each batch of readers. All are padded to its largest, so heavy readers are put together."""
    if not len(readers):
        return
    vote_class = (readers.votes.lengths.clamp(min=4).log2() * 2).ceil().long()
    kinds, order = (readers.interests.lengths * 100 + vote_class).sort(stable=True)
    for group in order.split(kinds.unique_consecutive(return_counts=True)[1].tolist()):
        size = _batch_size(readers, group, candidates)
        done = 0
        while done < len(group):
            try:
                work(group[done : done + size])
                done += size
            except torch.OutOfMemoryError:
                if size == 1:
                    raise
                size = (min(size, len(group) - done) + 1) // 2


def _batch_size(readers: Readers, group: Tensor, candidates: Candidates) -> int:
    typed = int(readers.interests.lengths[group].max())
    votes = int(readers.votes.lengths[group].max())
    labels = typed * (1 + candidates.method.borrowed_likes) + votes + int(readers.size[group].max())
    interests = typed + min(votes, 2)
    a_reader = labels * BYTES_A_LABEL + labels**2 * 150 + (1 + interests) * len(candidates) * 8 + typed * 400_000
    if candidates.device == "cpu":
        return max(1, (CPU_BATCH_BYTES if labels < MANY_LABELS else CPU_BATCH_BYTES // 5) // a_reader)
    a_reader += interests * candidates.scorer.table_height * 4
    return max(1, min(GPU_BATCH_BYTES, torch.cuda.mem_get_info()[0] // 2) // a_reader)
