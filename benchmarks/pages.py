"""How long pages take over HTTP, from a real `serve`, with a year of arXiv stored.

The figures in docs/benchmarks.md were taken with one thread for torch. A pasted abstract takes longest, since the model
reads each sentence of the ten papers on its page. A search is also slow for a name whose initials are in large
collaborations, since each paper's authors are compared with the name.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django
import httpx
import numpy as np

from benchmarks.related import as_from_a_pdf
from benchmarks.servers import free_port, peak_megabytes
from benchmarks.tasks import documents, load_papers, open_cache
from digest import environment
from digest.sources.records import PaperRecord

REQUESTS = 200
WARM_UP = 10
COMMON_WORDS = ("model", "the", "large language model", "results show", "learning", "we propose a method", "data")
COMMONEST_WORDS = "the of and a to in we for that is with on this by as model data are from which".split()

Request = Callable[[], httpx.Request]


def open_site(arguments: argparse.Namespace, records: Sequence[PaperRecord]) -> list[int]:
    """Fill the database unless an earlier run has. Returns the topics' ids."""
    environment.isolate(arguments.folder.resolve())
    os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", DATABASE_URL=arguments.database)
    os.environ.update(DIGEST_SOURCES="none", DIGEST_DEVICE="cpu", TRUSTED_PROXIES="127.0.0.1")
    django.setup()
    from accounts.models import Subscriber, Topic
    from benchmarks.catalogue import fill, give_code
    from digest.papers.models import Paper
    from digest.plumbing.schema import migrate

    migrate()
    if Subscriber.objects.exists() or Paper.objects.count() not in (0, arguments.papers):
        sys.exit("That database holds something else. Name an empty one.")
    if not Paper.objects.exists():
        vectors = open_cache(arguments.vectors).vectors(documents({one.id: one for one in records}))
        fill(records, vectors, arguments.papers)
    give_code()
    return list(Topic.objects.filter(needs_source="").values_list("pk", flat=True))


@contextmanager
def serving() -> Iterator[tuple[httpx.Client, int]]:
    port = free_port()
    command = [sys.executable, "manage.py", "serve", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False)
            while "csrftoken" not in client.cookies and server.poll() is None:
                with suppress(httpx.ConnectError):
                    client.get("/")
                time.sleep(1)
            yield client, server.pid
        finally:
            server.terminate()


def kinds_of_request(
    client: httpx.Client, records: Sequence[PaperRecord], topics: list[int], chance: random.Random
) -> dict[str, Request]:
    from accounts.models import Topic

    named = list(Topic.objects.filter(pk__in=topics).values_list("name", "field"))
    # As many whole fields as single topics.
    fields = [name for pair in named for name in pair]
    abstracts = [one.abstract for one in records if len(one.abstract.split()) > 60]
    today = datetime.now(UTC).date()

    def listing(span: str, with_topic: bool) -> Request:
        return lambda: get(
            "/",
            by=span,
            date=str(today - timedelta(days=chance.randrange(365))),
            sort=chance.choice(["trending", "newest"]),
            page=chance.choice([1, 1, 2, 10, 400]),
            topic=chance.choice(topics) if with_topic else "",
        )

    def get(path: str, **query: str | int) -> httpx.Request:
        return client.build_request("GET", path, params=query)

    def phrase() -> str:
        words = chance.choice(records).title.split()
        length = chance.randint(1, 4)
        return " ".join(words[chance.randrange(max(1, len(words) - length)) :][:length])

    def query() -> str:
        paper = chance.choice(records)
        return chance.choice([phrase(), phrase(), paper.title[:300], *paper.authors[:1], chance.choice(COMMON_WORDS)])

    def preview() -> httpx.Request:
        typed = ", ".join(phrase() for _ in range(chance.randint(1, 3)))
        form = {"interests": typed, "topics": chance.sample(topics, chance.randint(0, 3))}
        headers = {"HX-Request": "true", "X-CSRFToken": client.cookies["csrftoken"]}
        return client.build_request("POST", "/preview", data=form, headers=headers)

    def filters() -> dict[str, str | int]:
        """From one to three, from as wide as the whole year to as narrow as a day of one topic."""
        since = today - timedelta(days=chance.randrange(365))
        days = chance.choice([{"since": str(since)}, {"until": str(since)}, {"since": str(since), "until": str(since)}])
        each: list[Mapping[str, str | int]] = [days, {"field": chance.choice(fields)}, {"with_code": 1}]
        return {name: value for one in chance.sample(each, chance.randint(1, 3)) for name, value in one.items()}

    def pasted(**others: str | int) -> httpx.Request:
        abstract = chance.choice(abstracts)
        return client.build_request("POST", "/search", data={"q": as_from_a_pdf(abstract, chance), **others})

    return {
        "Preview": preview,
        "A day": listing("day", False),
        "A week": listing("week", False),
        "A month": listing("month", False),
        "A month of one topic": listing("month", True),
        "A topic's feed": lambda: get(f"/feeds/topics/{chance.choice(topics)}.atom"),
        "A paper, with similar ones": lambda: get(f"/papers/2501.{chance.randrange(1_000):05}"),
        "Search by meaning and words": lambda: get("/search", q=query()),
        "Search by exact words": lambda: get("/search", q=chance.choice(["{}", '"{}"']).format(query()[:290]), exact=1),
        "A phrase of the commonest words": lambda: get(
            "/search", q='"{}"'.format(" ".join(chance.sample(COMMONEST_WORDS, chance.randint(2, 3))))
        ),
        "Filtered search by meaning": lambda: get("/search", q=query(), **filters()),
        "Filtered search by exact words": lambda: get("/search", q=query()[:290], exact=1, **filters()),
        "A pasted abstract": pasted,
        "A pasted abstract, filtered": lambda: pasted(**filters()),
    }


def milliseconds(client: httpx.Client, make: Request, count: int) -> list[float]:
    times = []
    for number in range(WARM_UP + count):
        request = make()
        # Each as another visitor, or the rate limits would answer.
        request.headers["X-Forwarded-For"] = f"10.0.{number // 256}.{number % 256}"
        start = time.perf_counter()
        client.send(request, follow_redirects=True).raise_for_status()
        times.append(1_000 * (time.perf_counter() - start))
    return times[WARM_UP:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of new arXiv papers, as import_papers reads")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--folder", type=Path, required=True, help="the site's data; a second run reuses it")
    parser.add_argument("--database", default="", help="the URL of an empty PostgreSQL database; SQLite if not given")
    parser.add_argument("--papers", type=int, default=300_000)
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORDS", help="the kinds whose names have these")
    parser.add_argument("--requests", type=int, default=REQUESTS, help="of each kind")
    arguments = parser.parse_args()
    records = list(load_papers(arguments.stream).values())
    topics = open_site(arguments, records)
    with serving() as (client, pid):
        chance = random.Random()
        kinds = kinds_of_request(client, records, topics, chance)
        chosen = [name for name in kinds if any(words.lower() in name.lower() for words in arguments.only)]
        if not chosen:
            sys.exit(f"No kind of request has such a name. They are: {'; '.join(kinds)}.")
        # It waits until the server has loaded everything.
        milliseconds(client, kinds["Preview"], 0)
        for name in chosen:
            # So that a kind has the same requests whichever others are run.
            chance.seed(name)
            median, slow, worst = np.percentile(milliseconds(client, kinds[name], arguments.requests), [50, 95, 100])
            print(
                f"{name:32} median {median:4.0f} ms, 95th percentile {slow:4.0f} ms, worst {worst:5.0f} ms", flush=True
            )
        with suppress(OSError):
            print(f"Peak memory: {peak_megabytes(pid):,.0f} MB")


if __name__ == "__main__":
    main()
