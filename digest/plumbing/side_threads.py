"""For a call that cannot be interrupted, such as a name look-up: its caller can stop waiting for it."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")


def start_aside(work: Callable[[], Result]) -> Future[Result]:
    """Start the work in a thread which, unlike an executor's, does not keep the process from ending."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome
