"""A catalogue of any size, made by repeating some weeks of real papers. Django must be set up first."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import islice

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone
from numpy.typing import NDArray

from accounts.models import Topic
from digest.papers.models import WITH_CODE, Figure, Paper, Popularity
from digest.papers.text import clean_text
from digest.papers.topic_index import file_papers, refile_next
from digest.papers.word_index import index_newest
from digest.ranking.documents import title_hash
from digest.sources.records import PaperRecord

FEATURED_ONE_IN = 40
DAYS_OF_VOTES = 14
# Added to each number of a vector, so that the copies of a paper differ.
NOISE = 0.01
# As many as in a week of arXiv.
WITH_CODE_ONE_IN = 15
# About as many of arXiv's papers have a page and a licence that allows a figure.
SHARE_WITH_A_FIGURE = 0.4
FIGURE_SIZES = ((1000, 260), (1000, 330), (1000, 420), (1000, 480), (800, 500), (560, 500))


def fill(
    records: Sequence[PaperRecord], vectors: NDArray[np.float16], count: int, days: int = 365, noise: float = NOISE
) -> None:
    while refile_next():
        pass
    papers = made_up_papers(records, vectors, count, days, noise)
    topics = list(Topic.objects.all())
    today = timezone.now().date()
    while batch := list(islice(papers, 2_000)):
        with transaction.atomic():
            Paper.objects.bulk_create(batch)
            file_papers(batch, topics)
            index_newest()
            Popularity.objects.bulk_create(row for paper in batch for row in _history(paper, today))
    with connection.cursor() as cursor:
        # What PostgreSQL's autovacuum would have done over the year.
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint(TRUNCATE)")


def give_figures() -> None:
    """Give some of the stored papers a figure, which has no image. Its name is its size."""
    chance = np.random.default_rng(0)
    ids = chance.permutation(list(Paper.objects.order_by("pk").values_list("pk", flat=True)))
    chosen = ids[: int(len(ids) * SHARE_WITH_A_FIGURE)]
    caption = "A made-up caption, which is as long as most are, and says what the parts of the figure stand for."
    for (width, height), own in zip(FIGURE_SIZES, np.array_split(chosen, len(FIGURE_SIZES)), strict=True):
        licence = "CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/"
        figure = Figure(f"{width}x{height}.png", width, height, caption, *licence)
        Paper.objects.filter(pk__in=own.tolist()).update(figure_details=figure._asdict())


def give_code() -> None:
    """Give some of the stored papers a link to their code, unless some have one."""
    if not Paper.objects.filter(WITH_CODE).exists():
        chosen = Paper.objects.alias(rest=F("pk") % WITH_CODE_ONE_IN).filter(rest=0)
        chosen.update(code_url="https://example.org/code")


def made_up_papers(
    records: Sequence[PaperRecord], vectors: NDArray[np.float16], count: int, span: int, noise: float = NOISE
) -> Iterator[Paper]:
    chance = np.random.default_rng(0)
    today = timezone.now().date()
    days = [day for age in reversed(range(span)) if (day := today - timedelta(days=age)).weekday() < 5]
    texts = [(clean_text(one.title), clean_text(one.abstract), list(map(clean_text, one.authors))) for one in records]
    for number in range(count):
        row = number % len(records)
        day = days[number * len(days) // count]
        title, abstract, authors = texts[row]
        vector = vectors[row] + chance.normal(scale=noise, size=vectors.shape[1])
        is_featured = number % FEATURED_ONE_IN == 0
        yield Paper(
            key=f"{2501 + number // 90_000}.{number % 90_000:05}",
            title=title,
            title_hash=title_hash(title),
            abstract=abstract,
            authors=authors,
            categories=list(records[row].categories),
            published=day - timedelta(days=1),
            listed_on=day,
            source="arxiv",
            featured_on=day if is_featured else None,
            upvotes=int(chance.zipf(1.7)) % 500 if is_featured else 0,
            vector=(vector / np.linalg.norm(vector)).astype("<f2").tobytes(),
            vector_model=settings.DIGEST_MODEL,
            vector_batch=1 + number // 128,
        )


def _history(paper: Paper, today: date) -> Iterator[Popularity]:
    for age in range(min(DAYS_OF_VOTES, (today - paper.listed_on).days + 1) if paper.featured_on else 0):
        upvotes = paper.upvotes * (age + 1) // DAYS_OF_VOTES
        yield Popularity(paper=paper, day=paper.listed_on + timedelta(days=age), upvotes=upvotes, comments=0, stars=0)
