"""How long a reader's own pages take over HTTP, from a real `serve`, with 5,000 saved papers and 30,000 likes.

Of the likes, 28,000 are imported, and half of those are not in the catalogue. One of the reader's 20 collections holds
all 5,000 papers, and the others hold 5 to 300.

The aim is 300 ms. A search of the whole list can miss it, because it reads the words of every entry, and does so again
for each alternative in the query. "For you" fits the reader's classifier at each visit.
"""

import argparse
import os
import random
import sys
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path

import django
import httpx
import numpy as np

from benchmarks.pages import COMMON_WORDS, Request, serving
from benchmarks.tasks import documents, load_papers, open_cache
from digest import environment
from digest.sources.records import PaperRecord

ADDRESS = "reader@example.org"
SAVED, LIKES, COLLECTIONS = 5_000, 30_000, 20
# Of the likes. The rest are imported, and half of those are not in the catalogue.
CAST = 2_000
WARM_UP = 2


def open_site(arguments: argparse.Namespace, records: Sequence[PaperRecord]) -> None:
    """Fill the database unless an earlier run has."""
    environment.isolate(arguments.folder.resolve())
    os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", DATABASE_URL=arguments.database)
    os.environ.update(DIGEST_SOURCES="none", DIGEST_DEVICE="cpu")
    django.setup()
    from django.db import connection, transaction

    from accounts.models import Subscriber
    from benchmarks.catalogue import fill
    from digest.papers.models import Paper
    from digest.plumbing.schema import migrate
    from digest.reading_list.stored_words import store_next_words

    migrate()
    if Subscriber.objects.exclude(email=ADDRESS).exists() or Paper.objects.count() not in (0, arguments.papers):
        sys.exit("That database holds something else. Name an empty one.")
    if not Paper.objects.exists():
        vectors = open_cache(arguments.vectors).vectors(documents({one.id: one for one in records}))
        fill(records, vectors, arguments.papers)
    if not Subscriber.objects.exists():
        with transaction.atomic():
            add_reader()
    # What the schedule does in the first minutes after an upgrade.
    while store_next_words():
        pass
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint(TRUNCATE)")


def add_reader() -> None:
    from django.utils import timezone

    from accounts.models import Subscriber
    from digest.feedback.models import Vote
    from digest.library.models import Item, Upload
    from digest.papers.models import Paper
    from digest.ranking.documents import title_hash
    from digest.reading_list.copies import copy_like
    from digest.reading_list.models import Collected, Collection, Saved

    chance = random.Random(0)
    now = timezone.now()
    interests = ["galaxy formation", "robot learning", "language models"]
    next_due_at = now + timedelta(days=3_650)
    reader = Subscriber.objects.create(email=ADDRESS, state="active", interests=interests, next_due_at=next_due_at)
    upload = Upload.objects.create(subscriber=reader, name="library.bib", is_finished=True)
    ids = chance.sample(list(Paper.objects.order_by("pk").values_list("pk", flat=True)), LIKES + SAVED // 2)
    for start in range(0, LIKES, 500):
        votes, items = [], []
        for number, paper in enumerate(Paper.objects.filter(pk__in=ids[start : start + 500]), start):
            is_outside = number >= CAST and number % 2
            vote = Vote(subscriber=reader, paper=None if is_outside else paper, liked=True, is_imported=number >= CAST)
            vote.copy_from(paper)
            vote.title += " revisited" if is_outside else ""
            vote.created_at = now - timedelta(minutes=chance.randrange(500_000))
            votes.append(vote)
            if vote.is_imported:
                cited = {"authors": paper.authors[:100], "year": 2020, "venue": "A Journal of Made-up Results"}
                items.append(Item(upload=upload, label=vote, title_hash=title_hash(vote.title), **cited))
        Vote.objects.bulk_create(votes)
        Item.objects.bulk_create(items)
    liked = chance.sample(list(reader.labels.order_by("pk").values_list("pk", "paper")), SAVED // 2)
    sentences = [abstract[:300] for abstract in Paper.objects.values_list("abstract", flat=True)[:500]]
    saves = Saved.objects.bulk_create(
        Saved(
            subscriber=reader,
            paper_id=paper_id,
            saved_at=now - timedelta(minutes=chance.randrange(500_000)),
            is_read=chance.random() < 0.5,
            note=chance.choice(["", chance.choice(sentences)]),
        )
        for paper_id in [*(paper_id for _, paper_id in liked), *ids[LIKES:]]
    )
    for saved, (vote_id, paper_id) in zip(saves, liked, strict=False):
        if not paper_id:
            copy_like(saved, Vote.objects.get(pk=vote_id))
    for number in range(COLLECTIONS):
        collection = Collection.objects.create(subscriber=reader, name=f"Chapter {number + 1}")
        own = chance.sample(saves, SAVED if number == 0 else chance.randint(5, 300))
        Collected.objects.bulk_create(Collected(collection=collection, saved=saved) for saved in own)


def kinds_of_request(client: httpx.Client, records: Sequence[PaperRecord]) -> dict[str, Request]:
    from accounts.access import key_of
    from accounts.models import Subscriber
    from accounts.tokens import Purpose
    from digest.web.reader_cookie import COOKIE

    reader = Subscriber.objects.get()
    client.cookies[COOKIE] = key_of(reader, Purpose.BROWSER)
    largest, *others = (
        f"/me/collections/{pk}" for pk in reader.collections.order_by("pk").values_list("pk", flat=True)
    )
    chance = random.Random(0)

    def get(path: str, **query: str | int) -> Request:
        return lambda: client.build_request("GET", path, params=query)

    def search(path: str, text: Callable[[], str], page: int = 1) -> Request:
        return lambda: get(path, q=text(), page=page)()

    def words() -> str:
        title = [word for word in chance.choice(records).title.split() if word.isalpha()] or ["data"]
        length = chance.randint(1, 4)
        return " ".join(title[chance.randrange(max(1, len(title) - length)) :][:length])

    def author() -> str:
        names = (name for _ in range(50) for name in chance.choice(records).authors)
        return 'au:"{}"'.format(next(name for name in names if " " in name and name.replace(" ", "").isalpha()))

    def with_operators() -> str:
        first, second, third = (f'"{words()}"' for _ in range(3))
        return chance.choice([f"{first} OR {second}", f"({first} OR {second}) -{third}", f"ti:{first} learn*"])

    return {
        # First, since it waits until the server has loaded everything.
        "For you": get("/me"),
        "The front page": get("/"),
        "Following": get("/me/following"),
        "Papers": get("/me/saved"),
        "Papers, last page": get("/me/saved", page=10_000),
        "To read": get("/me/saved", read=0),
        "With a note, last page": get("/me/saved", noted=1, page=10_000),
        "Imported, last page": get("/me/saved", kind="imported", page=10_000),
        "Likes": get("/me/votes"),
        "Search by words": search("/me/saved", words),
        "Search by a phrase": search("/me/saved", lambda: f'"{words()}"'),
        "Common words, last page": search("/me/saved", lambda: chance.choice(COMMON_WORDS), 10_000),
        "Search by an author": search("/me/saved", author),
        "Search with operators": search("/me/saved", with_operators),
        "Collections": get("/me/collections"),
        "A collection of 5,000": get(largest),
        "Search in it": search(largest, words),
        "More like those 5,000": get(f"{largest}/more"),
        "More like a usual collection": lambda: get(f"{chance.choice(others)}/more")(),
    }


def milliseconds(client: httpx.Client, make: Request, requests: int) -> list[float]:
    times: list[float] = []
    while len(times) < WARM_UP + requests:
        request = make()
        start = time.perf_counter()
        response = client.send(request)
        taken = 1_000 * (time.perf_counter() - start)
        # One reader may search only so often in a minute.
        if response.status_code == 429:
            time.sleep(60 - time.time() % 60)
        else:
            response.raise_for_status()
            times.append(taken)
    return times[WARM_UP:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of new arXiv papers, as import_papers reads")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--folder", type=Path, required=True, help="the site's data; a second run reuses it")
    parser.add_argument("--database", default="", help="the URL of an empty PostgreSQL database; SQLite if not given")
    parser.add_argument("--papers", type=int, default=40_000, help=f"at least {LIKES + SAVED // 2:,}")
    parser.add_argument("--requests", type=int, default=20, help="of each kind")
    arguments = parser.parse_args()
    if arguments.papers < LIKES + SAVED // 2 or arguments.requests < 1:
        parser.error("There are too few papers or requests.")
    records = list(load_papers(arguments.stream).values())
    open_site(arguments, records)
    with serving() as (client, _):
        for name, make in kinds_of_request(client, records).items():
            median, slow, worst = np.percentile(milliseconds(client, make, arguments.requests), [50, 95, 100])
            print(
                f"{name:32} median {median:4.0f} ms, 95th percentile {slow:4.0f} ms, worst {worst:5.0f} ms", flush=True
            )


if __name__ == "__main__":
    main()
