"""Letting the message in hand finish when the process is told to stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOPS = (signal.SIGTERM, signal.SIGINT)


@contextmanager
def holding_stops() -> Iterator[Callable[[], bool]]:
    """Hold a signal to stop back until the block is left. A second one takes effect at once.

    Yields a function that says whether one has come.
    """
    held: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    earlier = {number: signal.getsignal(number) for number in _STOPS if is_main}

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    def hold(number: int, _: object) -> None:
        held.append(number)
        restore()

    for number, handler in earlier.items():
        # Celery's children ignore Ctrl-C, and leave it to their parent.
        if handler != signal.SIG_IGN:
            signal.signal(number, hold)
    try:
        yield lambda: bool(held)
    finally:
        restore()
        if held:
            signal.raise_signal(held[0])
