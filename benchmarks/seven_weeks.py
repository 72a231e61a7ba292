"""Play out recorded weeks on a moving clock, for a dozen made-up readers who vote, and check what they were sent.

It needs a replay of the sources that sets its day on `GET /clock?today=DAY`.

The clock moves in steps of half an hour. The readers have different fields, time zones and schedules, and each counts
some arXiv categories as their own. They like a fifth of the papers that they get from those, and dislike three in ten
of the rest. Four keep watches, one follows a collection, one has a paper of their own, and three share papers in a lab
with a reading group. Their mail is left in `--out`.

Narrow interests score worst, since a paper on one is often filed under another field, such as machine learning.
"""

import argparse
import os
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import django
import httpx
import time_machine

from benchmarks.tasks import open_cache
from digest import environment
from digest.ranking.vector_cache import VectorCache

STEP = timedelta(minutes=30)
FETCH_AT_HOUR = 3


def fetch(replay: str, today: date, cache: VectorCache) -> None:
    from django.conf import settings
    from django.db import transaction

    from digest.papers.catalogue import unembedded
    from digest.papers.fetching import fetch_due
    from digest.papers.models import Paper

    httpx.get(f"{replay}/clock", params={"today": str(today)}, trust_env=False).raise_for_status()
    if errors := [report.error for report in fetch_due() if report.error]:
        sys.exit(f"{today}: {errors}")
    if new := list(unembedded(Paper.objects.all())):
        vectors = cache.vectors({paper.key: paper.document for paper in new})
        with transaction.atomic():
            for paper, vector in zip(new, vectors, strict=True):
                Paper.objects.filter(pk=paper.pk).update(vector=vector.tobytes(), vector_model=settings.DIGEST_MODEL)


def play(arguments: argparse.Namespace) -> bool:
    from benchmarks.readership import Readership
    from digest.editions.alerts import queue_alerts
    from digest.editions.composing import compose_all
    from digest.jobs.mailing import WRITERS
    from digest.outbox.sender import drain
    from digest.plumbing.schema import migrate
    from digest.watches.catching import check_next_watches

    start = datetime(arguments.first.year, arguments.first.month, arguments.first.day, FETCH_AT_HOUR, tzinfo=UTC)
    cache = open_cache(arguments.vectors)
    with time_machine.travel(start, tick=False) as clock:
        migrate()
        readership = Readership()
        for step in range(timedelta(days=arguments.days) // STEP):
            clock.move_to(now := start + step * STEP)
            if now.time() == start.time():
                fetch(arguments.replay, now.date(), cache)
            compose_all()
            while check_next_watches():
                continue
            queue_alerts()
            if drain(WRITERS):
                readership.read_new_mail(arguments.out)
        return readership.report()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replay", required=True, help="its address; below it are hf, arxiv/oai and arxiv/api/query")
    parser.add_argument("--first", type=date.fromisoformat, default=date(2026, 2, 9), help="the first recorded day")
    parser.add_argument("--days", type=int, default=50)
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the site, and each reader's mail")
    arguments = parser.parse_args()
    arguments.out.mkdir()
    environment.isolate(arguments.out.resolve() / "data")
    os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", DIGEST_SOURCES="hf,arxiv", ARXIV_SETS="")
    os.environ.update(HF_PAPERS_URL=f"{arguments.replay}/hf", ARXIV_OAI_URL=f"{arguments.replay}/arxiv/oai")
    os.environ["ARXIV_API_URL"] = f"{arguments.replay}/arxiv/api/query"
    django.setup()
    sys.exit(0 if play(arguments) else "A reader got a repeat, a gap or a late digest.")


if __name__ == "__main__":
    main()
