"""The operator's side of a large site: importing its list, its admin over HTTP, and exporting.

The made-up subscribers get weeks of deliveries and votes. Each page is then asked for 30 times from a real `serve`.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import django
import httpx
import numpy as np

from benchmarks.deployment import add_paper_arguments, store_papers
from benchmarks.pages import serving
from benchmarks.servers import Postgres
from digest import environment

REQUESTS = 30
PASSWORD = "for this benchmark"


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what:34}{time.perf_counter() - start:6.1f} s", flush=True)


def run(*arguments: str | Path, **settings: str) -> None:
    command = [sys.executable, "manage.py", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | settings)


def write_list(path: Path, count: int) -> None:
    from accounts.models import Topic

    chance = random.Random(0)
    topics = list(Topic.objects.filter(needs_source="").values_list("name", flat=True))
    with path.open("w", encoding="utf-8") as file:
        file.write("Email Address;Name;Interests;Time zone\n")
        for number in range(count):
            interests = "|".join(chance.sample(topics, chance.randint(1, 3)))
            file.write(f"reader{number}@dept{number % 5_000}.example.org;Reader {number};{interests};Europe/Berlin\n")


def add_past(weeks: int, votes: int) -> None:
    from django.contrib.auth.models import User
    from django.db import connection

    from benchmarks.past import add_weeks
    from digest.jobs.daily_figures import count_what_is_due
    from digest.jobs.models import Day

    User.objects.create_superuser("admin", password=PASSWORD)
    add_weeks(weeks, votes)
    connection.cursor().execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint")
    with timed("Counting all past days, once"):
        while Day.objects.count() < 7 * weeks:
            count_what_is_due()


def time_pages(client: httpx.Client) -> None:
    client.get("/admin/login/")
    form = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    client.post("/admin/login/", data=form)
    # This waits until the server has loaded the model.
    client.get("/admin/next-digest/2/").raise_for_status()
    pages = {
        "The dashboard": "/admin/",
        "The dashboard, for a year": "/admin/?span=year",
        "A subscriber": "/admin/accounts/subscriber/2/change/",
        "Their next digest": "/admin/next-digest/2/",
        "The list of deliveries": "/admin/outbox/delivery/",
        "/healthz": "/healthz",
    }
    for name, path in pages.items():
        times = [1_000 * client.get(path).raise_for_status().elapsed.total_seconds() for _ in range(REQUESTS)]
        print(f"{name:34}median {np.median(times):4.0f} ms, worst of {REQUESTS} {max(times):4.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_paper_arguments(parser)
    parser.add_argument("--subscribers", type=int, default=100_000)
    parser.add_argument("--weeks", type=int, default=20, help="each gives every subscriber a delivery")
    parser.add_argument("--postgresql", action="store_true", help="start one and use it; otherwise SQLite")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="inbox-papers-benchmark-")))
        environment.isolate(folder)
        os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", DIGEST_SOURCES="none")
        os.environ["DATABASE_URL"] = stack.enter_context(Postgres()).url if arguments.postgresql else ""
        os.environ["DIGEST_MODEL"] = "" if arguments.stream else "none"
        django.setup()
        store_papers(arguments.stream, arguments.vectors)
        write_list(folder / "list.csv", arguments.subscribers)
        with timed(f"Importing {arguments.subscribers:,} rows"):
            run("import_subscribers", folder / "list.csv", "--confirmed")
        add_past(arguments.weeks, votes=2 * arguments.subscribers)
        with serving() as (client, _):
            time_pages(client)
        with timed("Exporting"):
            run("export_subscribers", folder / "export.csv")
        with timed("Inviting that export, on SQLite"):
            run("import_subscribers", folder / "export.csv", DATABASE_URL="", DIGEST_DATA_DIR=str(folder / "other"))


if __name__ == "__main__":
    main()
