"""Store the papers in files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from digest.papers.store import Stored, store_records
from digest.sources.files import read_papers
from digest.sources.records import SourceError


@dataclass
class Imported(Stored):
    read: int = 0
    broken: int = 0
    # Why each file that could not be read to its end was given up.
    unreadable: list[str] = field(default_factory=list)


def import_files(paths: Sequence[Path], on_problem: Callable[[int, str], object]) -> Imported:
    """Store the papers in the files, and return a tally.

    A broken record or file costs only itself. `on_problem` hears of each broken record, numbered from 1.
    """
    result = Imported()
    for path in paths:
        try:
            for page in read_papers(path):
                store_records(page.records, result)
                result.read += len(page.records)
                for problem in page.problems:
                    result.broken += 1
                    on_problem(result.broken, f"{path}: {problem}")
        except SourceError as error:
            result.unreadable.append(str(error))
    return result
