"""Progress bars for the two slow jobs. Without a terminal they become a line now and then."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TextIO

from django.db import Error, connection
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from digest.papers.catalogue import LONGEST_LOOK_BACK, encoder_state, recent_papers, unembedded, why_not_ready
from digest.papers.embedding import embed_all_papers
from digest.papers.fetching import FetchReport, OnPage, due_sources

SECONDS_BETWEEN_LINES = 15

Update = Callable[[str, int, int | None], None]

log = logging.getLogger(__name__)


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


def embed_with_progress(only_recent: bool = False) -> None:
    with progress_bar("Loading the model") as update:
        embed_all_papers(lambda done, total: update(_embedding(done, total), done, total), only_recent)


def show_catching_up() -> None:
    """Follow the jobs of a site that starts without its papers, until digests can go or only a fault holds them up."""
    with suppress(Error), closing(connection):
        if not why_not_ready():
            return
        with progress_bar("Fetching papers") as update:
            while due_sources():
                update(f"Fetching papers: {recent_papers(LONGEST_LOOK_BACK).count():,} so far", 0, None)
                time.sleep(1)
            papers = recent_papers(LONGEST_LOOK_BACK)
            while (left := unembedded(papers).count()) and not encoder_state().error:
                done = (total := papers.count()) - left
                update(_embedding(done, total), done, total)
                time.sleep(1)
        if reason := why_not_ready():
            log.warning("Digests wait because %s.", reason)
        else:
            log.info("Ready, with %s papers from the last seven days.", f"{recent_papers().count():,}")


def _embedding(done: int, total: int) -> str:
    return f"Embedding papers: {done:,} of {total:,}"
