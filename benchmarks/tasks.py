"""Ranking tasks: papers, readers, and what those readers went on to save."""

import argparse
import json
import math
import random
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

from digest.file_ranking.reader_file import FileReader, read_readers
from digest.papers.text import clean_text
from digest.ranking.documents import Document
from digest.ranking.encoder import DEFAULT_MODEL
from digest.ranking.vector_cache import VectorCache
from digest.sources.files import read_papers
from digest.sources.records import PaperRecord

Papers = dict[str, PaperRecord]


@dataclass(frozen=True)
class Task:
    library: Papers
    candidates: Papers
    readers: Sequence[FileReader]
    # For each reader, a group of papers for each of their interests.
    truth: Mapping[str | int, Sequence[Sequence[str]]]
    depth: int
    shows_categories: bool = True

    @cached_property
    def documents(self) -> tuple[dict[str, Document], dict[str, Document]]:
        return documents(self.library, self.shows_categories), documents(self.candidates, self.shows_categories)

    def score(self, ranked: Mapping[str | int, Sequence[str]]) -> dict[str, float]:
        """Return nDCG with binary gains, averaged over a reader's interests and then over the readers of each kind."""
        gains = [1 / math.log2(place + 2) for place in range(self.depth)]
        by_kind = defaultdict(list)
        for reader, papers in ranked.items():
            gain_of = dict(zip(papers, gains, strict=False))
            figures = [
                sum(gain_of.get(key, 0) for key in group) / sum(gains[: len(group)]) for group in self.truth[reader]
            ]
            by_kind[str(reader).partition("/")[0]].append(fmean(figures))
        return {kind: fmean(figures) for kind, figures in by_kind.items()}


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of new arXiv papers, as import_papers reads")
    parser.add_argument("--tasks", type=Path, required=True, help="the folder of lists/, citeulike/ and screening/")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    return parser


def open_cache(path: Path | None) -> VectorCache:
    return VectorCache(path, DEFAULT_MODEL, "cpu")


def load_papers(path: Path) -> Papers:
    return {record.id: record for page in read_papers(path) for record in page.records}


def documents(papers: Papers, with_categories: bool = True) -> dict[str, Document]:
    """Return the papers with their TeX turned into text, as the catalogue and `rank` have them."""
    return {
        key: Document(
            clean_text(paper.title) or paper.title,
            clean_text(paper.abstract),
            paper.categories if with_categories else (),
        )
        for key, paper in papers.items()
    }


def load_task(folder: Path, candidates: Papers, depth: int) -> Task:
    library = load_papers(folder / "library.jsonl.gz")
    readers = read_readers(folder / "readers.jsonl", lambda key: key if key in library else None, sys.stderr.write)
    truth = map(json.loads, (folder / "truth.jsonl").read_text().splitlines())
    return Task(library, candidates, list(readers), {row["id"]: row["groups"] for row in truth}, depth)


def category_task(stream: Papers) -> Task:
    """Make a task of other fields: from small arXiv categories' earlier papers, find their later ones, unlabelled."""
    chance = random.Random(0)
    ordered = sorted(stream.values(), key=lambda paper: (paper.published, paper.id))
    cut = len(ordered) * 2 // 3
    earlier = defaultdict(list)
    later = defaultdict(list)
    for paper in ordered[:cut]:
        earlier[paper.categories[0]].append(paper.id)
    for paper in ordered[cut:]:
        for category in paper.categories:
            later[category].append(paper.id)
    small = [name for name, own in earlier.items() if len(own) >= 40 and 25 <= len(later[name]) <= 300]
    tastes = {f"field-5/{name}": [(name, 5)] for name in small}
    tastes |= {f"fields/{n}": list(zip(chance.sample(small, 3), (30, 10, 5), strict=True)) for n in range(30)}
    readers = [
        FileReader(key, liked=[paper for name, count in taste for paper in chance.sample(earlier[name], count)])
        for key, taste in tastes.items()
    ]
    library = {key: stream[key] for reader in readers for key in reader.liked}
    truth: dict[str | int, list[list[str]]] = {key: [later[name] for name, _ in taste] for key, taste in tastes.items()}
    return Task(library, {paper.id: paper for paper in ordered[cut:]}, readers, truth, 50, shows_categories=False)
