"""A lab's site after a year: the peak memory of `serve` on its heaviest day, and the size of its data.

It fetches from the sources that the environment names, so point those at a replay.

Each of the 50 readers has 52 editions and 300 votes. After four weeks of downtime, the site fetches and embeds about
5,000 papers, sends every reader a digest, and rebuilds the ranker, while three visitors browse and search. Near the
end, a visitor's text loads the multilingual model.

The peak is the process's highest resident memory, as Linux records it. It comes from holding four weeks of papers for
the digests beside the usual nine days for the pages.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import django
import httpx

from benchmarks.operating import run, timed, write_list
from benchmarks.pages import kinds_of_request, serving
from benchmarks.servers import peak_megabytes
from benchmarks.sink import Sink
from benchmarks.tasks import documents, load_papers, open_cache
from digest import environment
from digest.sources.records import PaperRecord

READERS = 50
VOTES_A_READER = 300
VISITORS = 3
REBUILDS = 3


def live_a_year(folder: Path, records: list[PaperRecord], arguments: argparse.Namespace) -> None:
    from django.utils import timezone

    from accounts.models import Subscriber
    from benchmarks.catalogue import fill
    from benchmarks.past import add_weeks
    from digest.plumbing.schema import migrate

    migrate()
    fill(records, open_cache(arguments.vectors).vectors(documents({one.id: one for one in records})), arguments.papers)
    write_list(folder / "list.csv", READERS)
    run("import_subscribers", folder / "list.csv", "--confirmed")
    add_weeks(52, READERS * VOTES_A_READER, with_picks=True)
    # After four weeks of downtime, the ranker has the most papers that it ever holds.
    now = timezone.now()
    Subscriber.objects.update(state="active", next_due_at=now, last_served_at=now - timedelta(weeks=4))


def have_the_heaviest_day(records: list[PaperRecord]) -> None:
    from django.utils import timezone

    from accounts.models import Topic
    from benchmarks.subscribers import is_anything_left
    from digest.papers.catalogue import recent_papers

    with serving() as (client, pid):
        topics = list(Topic.objects.filter(needs_source="").values_list("pk", flat=True))
        kinds = list(kinds_of_request(client, records, topics, random.Random(0)).values())
        while is_anything_left():
            visit(client, kinds)
            time.sleep(15)
        print(f"After fetching, embedding and sending: peak {peak_megabytes(pid):,.0f} MB", flush=True)
        for _ in range(REBUILDS):
            # As each later fetch does, this makes the ranker fit and build its pool anew.
            recent_papers().filter(pk=recent_papers().latest("pk").pk).update(revised_at=timezone.now())
            deadline = time.monotonic() + 80
            while time.monotonic() < deadline:
                visit(client, kinds)
            print(f"After another rebuild: peak {peak_megabytes(pid):,.0f} MB", flush=True)


def visit(client: httpx.Client, kinds: list[Callable[[], httpx.Request]]) -> None:
    def send(make: Callable[[], httpx.Request]) -> None:
        request = make()
        request.headers["X-Forwarded-For"] = f"10.0.0.{random.randrange(250)}"
        client.send(request, follow_redirects=True).raise_for_status()

    with ThreadPoolExecutor(VISITORS) as visitors:
        list(visitors.map(send, kinds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of new arXiv papers, as import_papers reads")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--papers", type=int, default=350_000)
    arguments = parser.parse_args()
    records = list(load_papers(arguments.stream).values())
    with tempfile.TemporaryDirectory(prefix="inbox-papers-benchmark-") as name, Sink() as sink:
        environment.isolate(data := (folder := Path(name)) / "data")
        os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", EMAIL_URL=f"smtp://127.0.0.1:{sink.port}")
        os.environ.update(DIGEST_DEVICE="cpu", TRUSTED_PROXIES="127.0.0.1")
        django.setup()
        live_a_year(folder, records, arguments)
        have_the_heaviest_day(records)
        print(f"Data: {sum(path.stat().st_size for path in data.rglob('*')) / 1e9:.2f} GB")
        with timed("Backing up"):
            run("backup", folder / "backup.zip")
        print(f"The backup: {(folder / 'backup.zip').stat().st_size / 1e9:.2f} GB")
        with timed("Restoring"):
            run("restore", folder / "backup.zip", DIGEST_DATA_DIR=str(folder / "restored"))


if __name__ == "__main__":
    main()
