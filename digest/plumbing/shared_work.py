"""Time that a thread spends on what all requests share, such as loading a model. No visitor is charged for it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Spent(threading.local):
    seconds = 0.0


_spent = _Spent()


@contextmanager
def shared_work() -> Iterator[None]:
    """Stop this thread's clock while it does shared work, or waits for the thread that does."""
    start = own_seconds()
    try:
        yield
    finally:
        _spent.seconds += own_seconds() - start


def own_seconds() -> float:
    """This thread's clock, which stands still during shared work."""
    return time.monotonic() - _spent.seconds
