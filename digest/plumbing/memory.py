"""glibc and torch keep memory for later use, which in a server with many threads comes to hundreds of megabytes."""

import atexit
import ctypes
import gc
import os

_LIBC = ctypes.CDLL(None)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_PR_SET_THP_DISABLE = 41
# In bytes. The model's usual blocks are just under it, and would be slower to get from the kernel each time.
LARGEST_ON_THE_HEAP = 4 * 2**20
# oneDNN compiles kernels for each shape of batch, and would keep 1,024. A model's layers share a handful.
KERNELS_KEPT = 32


def collect_garbage_seldom() -> None:
    """Call it before the large imports. Searching their objects for garbage would take a third of a short command."""
    # At the default of 700, it also takes a fifth of composing, which makes a million objects and few cycles.
    gc.set_threshold(50_000)
    # The last search, as the process ends, frees nothing that the system would not.
    atexit.register(gc.freeze)


def share_freed_memory() -> None:
    """Make all threads share one heap, so that they reuse what others free. Call it before any thread starts."""
    if hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_M_ARENA_MAX, 1)
        # Left to itself, glibc comes to cut blocks of up to 32 MB from the heap, where they leave holes.
        _LIBC.mallopt(_M_MMAP_THRESHOLD, LARGEST_ON_THE_HEAP)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 8 * LARGEST_ON_THE_HEAP)
    if hasattr(_LIBC, "prctl"):
        # One byte in use would keep a huge page of 2 MB resident, and the kernel would fill in what was given back.
        _LIBC.prctl(_PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def limit_torch_caches() -> None:
    """Have torch's libraries keep little between calls. Call it before torch first works."""
    # MKL would keep 12 MB for each thread that has ever multiplied matrices.
    os.environ.setdefault("MKL_DISABLE_FAST_MM", "1")
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, str(KERNELS_KEPT))


def return_freed_memory() -> None:
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)


def free_what_is_unused() -> None:
    """Collect the objects that refer to each other, as a model's parts do, even if they were frozen."""
    was_frozen = gc.get_freeze_count()
    gc.unfreeze()
    gc.collect()
    if was_frozen:
        gc.freeze()
    return_freed_memory()
