"""Progress bars for the two slow jobs. Without a terminal they become a line now and then."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from digest.papers.embedding import embed_all_papers
from digest.papers.fetching import FetchReport, OnPage

SECONDS_BETWEEN_LINES = 15

Update = Callable[[str, int, int | None], None]


@contextmanager
def progress_bar(opening: str) -> Iterator[Update]:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)
    task = bar.add_task(opening, total=None)
    printed_at = time.monotonic()

    def update(description: str, done: int, total: int | None) -> None:
        nonlocal printed_at
        bar.update(task, description=description, completed=done, total=total)
        if not console.is_terminal and time.monotonic() - printed_at > SECONDS_BETWEEN_LINES:
            console.print(description)
            printed_at = time.monotonic()

    terminal = stand_in = sys.stderr
    try:
        with bar:
            # Rich has put a stand-in at sys.stderr, which prints above the bar.
            _move_logs(terminal, stand_in := sys.stderr)
            yield update
    finally:
        _move_logs(stand_in, terminal)


def _move_logs(old: TextIO, new: TextIO) -> None:
    for handler in logging.getLogger().handlers:
        if isinstance(handler, logging.StreamHandler) and handler.stream is old:
            handler.setStream(new)


def fetch_with_progress(fetch: Callable[[OnPage], list[FetchReport]]) -> list[FetchReport]:
    with progress_bar("Fetching papers") as update:
        return fetch(lambda report: update(f"Fetching {report}", 0, None))


def embed_with_progress(only_recent: bool = False, between_batches: Callable[[], object] = lambda: None) -> None:
    with progress_bar("Loading the model") as update:

        def on_batch(done: int, total: int) -> None:
            update(f"Embedding papers: {done:,} of {total:,}", done, total)
            between_batches()

        between_batches()
        embed_all_papers(on_batch, only_recent)
