"""Keep something large, such as a model, only while it is in use."""

import time
from collections.abc import Callable
from threading import Lock, Timer
from typing import Generic, TypeVar

from digest.plumbing.memory import free_what_is_unused
from digest.plumbing.shared_work import shared_work

# Long enough for a visitor to finish a sign-up, and for a round of digests to end.
IDLE_SECONDS = 300

Thing = TypeVar("Thing")


class KeptWhileUsed(Generic[Thing]):
    """Loads the thing when it is asked for, and lets go of it once nobody has asked for a while.

    Whoever still has it in hand goes on using it, and the next to ask waits for it to load again.
    """

    def __init__(self, load: Callable[[], Thing]) -> None:
        self._load = load
        self._thing: Thing | None = None
        self._asked_at = 0.0
        self._changing = Lock()

    def get(self) -> Thing:
        with shared_work(), self._changing:
            if self._thing is None:
                self._thing = self._load()
                self._look_again_in(IDLE_SECONDS)
            self._asked_at = time.monotonic()
            return self._thing

    def _release_if_idle(self) -> None:
        with self._changing:
            if (seconds_left := self._asked_at + IDLE_SECONDS - time.monotonic()) > 0:
                self._look_again_in(seconds_left)
                return
            self._thing = None
        free_what_is_unused()

    def _look_again_in(self, seconds: float) -> None:
        timer = Timer(seconds, self._release_if_idle)
        timer.daemon = True
        timer.start()
