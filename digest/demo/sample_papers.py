"""The demo's papers, dated so that they are this week's."""

import heapq
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from django.utils import timezone

from digest.errors import OperatorError
from digest.papers.models import Paper
from digest.papers.store import Stored, store_records
from digest.sources.files import read_papers
from digest.sources.records import Attention, PaperRecord

SAMPLES = Path(__file__).with_name("fictional_papers.jsonl")
SAMPLE_DAYS = 3
# As many as two cores embed in about half a minute.
MAX_PAPERS = 400


def load_samples() -> str:
    today = timezone.now().date()
    records = []
    for number, line in enumerate(SAMPLES.read_text(encoding="utf-8").splitlines()):
        row = json.loads(line)
        day = today - timedelta(days=number % SAMPLE_DAYS)
        attention = Attention(day, row.pop("upvotes"), row.pop("comments")) if "upvotes" in row else None
        records.append(PaperRecord(**row, published=day, listed_on=day, attention=attention))
    store_records(records, Stored())
    Paper.objects.update(is_sample=True)
    return f"Loaded {len(records)} sample papers. They are fictional, as are their authors and upvotes."


def load_file(path: Path, on_problem: Callable[[str], object]) -> str:
    total = 0

    def records() -> Iterator[PaperRecord]:
        nonlocal total
        for page in read_papers(path):
            total += len(page.records)
            yield from page.records
            for problem in page.problems:
                on_problem(f"{path}: {problem}")

    newest = heapq.nlargest(MAX_PAPERS, records(), key=lambda record: record.listed_on or date.max)
    if not newest:
        raise OperatorError(f"{path} holds no papers. Each line must be a JSON object with an id and a title.")
    stored = Stored()
    store_records([replace(record, listed_on=timezone.now().date()) for record in newest], stored)
    if total > MAX_PAPERS:
        return f"Loaded the newest {stored.new:,} of {total:,} papers as today's; import_papers loads whole files."
    return f"Loaded {stored.new:,} papers as today's."
