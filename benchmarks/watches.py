"""Bring a day's papers to a site whose readers keep five watches each, and time its watches, digests and a welcome.

A reader's watches are a draft, two interests, a search and an author, each made from an older paper. Two days of 1,000
papers arrive. On the first, three readers in four are also due a digest, and two newcomers confirm while the work is at
its heaviest. The times run from the papers' arrival, or for a welcome from its confirmation.

They leave out embedding the papers, which is the same with any number of watches, and embedding each draft, which is
done once. Without `--sqlite`, this times Celery on PostgreSQL.
"""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from benchmarks.deployment import PAPERS_A_WEEK, Deployment, add_paper_arguments, deployed
from benchmarks.servers import eventually, free_port
from benchmarks.tasks import documents, load_papers, open_cache
from digest.ranking.vector_cache import VectorCache
from digest.sources.records import PaperRecord

if TYPE_CHECKING:
    from accounts.models import Subscriber

KINDS = ("draft", "interest", "interest", "search", "author")
PAPERS_A_DAY = 1_000
DUE_SHARE = 0.75
# A newcomer confirms so long after the papers have come, when the work is at its heaviest.
SECONDS_TO_NEWCOMERS = (1, 30)
PATIENCE = 3_600


def add_readers(count: int, kinds: Sequence[str], old_papers: list[PaperRecord], cache: VectorCache) -> None:
    """Each watch is made from an older paper of its own, so that few share their work.

    A draft is embedded only once, when it is added, so here it borrows its paper's vector.
    """
    from accounts.models import Subscriber
    from benchmarks.subscribers import address_of
    from digest.papers.models import Paper
    from digest.papers.text import clean_text
    from digest.watches.models import Watch

    papers = cycle(random.Random(0).sample(old_papers, len(old_papers)))
    last = Paper.objects.aggregate(last=Max("pk"))["last"]

    def text_for(kind: str, paper: PaperRecord) -> str:
        words = clean_text(paper.title).split()
        texts = {"draft": paper.abstract, "author": paper.authors[0], "search": " ".join(words[-2:])}
        return clean_text(texts.get(kind) or " ".join(words[-4:]))

    def watch_for(reader: Subscriber, kind: str, paper: PaperRecord) -> Watch:
        watch = Watch(subscriber=reader, kind=kind, text=text_for(kind, paper), checked_to=last)
        if kind == "draft":
            watch.vectors = 2 * cache.vectors(documents({paper.id: paper})).astype("<f4").tobytes()
            watch.vector_model = cache.model
        return watch

    readers = Subscriber.objects.bulk_create(
        Subscriber(
            email=address_of(number),
            state="active",
            confirmed_at=timezone.now(),
            interests=[text_for("interest", next(papers))],
        )
        for number in range(count)
    )
    Watch.objects.bulk_create(watch_for(reader, kind, next(papers)) for reader in readers for kind in kinds)


def bring_a_day(records: dict[str, PaperRecord], cache: VectorCache, readers_due: int) -> None:
    """Already embedded, since that takes the same time with any number of watches."""
    from accounts.models import Subscriber
    from benchmarks.catalogue import made_up_papers
    from digest.papers.models import Paper

    vectors = cache.vectors(documents(records))
    papers = list(made_up_papers(list(records.values()), vectors, len(records), 7))
    for paper, key in zip(papers, records, strict=True):
        paper.key = key
        paper.listed_on = timezone.now().date()
    due = Subscriber.objects.order_by("pk").values("pk")[:readers_due]
    with transaction.atomic():
        Paper.objects.bulk_create(papers)
        Subscriber.objects.filter(pk__in=due).update(next_due_at=timezone.now())


def confirm_a_newcomer(number: int) -> "Subscriber":
    from accounts.models import Subscriber
    from accounts.states import subscribe

    with transaction.atomic():
        reader = Subscriber.objects.create(email=f"newcomer{number}@example.org", interests=["galaxy formation"])
        subscribe(reader)
    return reader


def measure_with_digests(site: Deployment) -> None:
    from benchmarks.subscribers import is_anything_left
    from digest.watches.catching import CHECKING
    from digest.watches.models import Catch

    start = time.monotonic()
    awaited: dict[str, tuple[float, Callable[[], object]]] = {
        "The first digest arrived": (start, lambda: any("reader" in address for address in site.sink.copies())),
        "Every digest had gone": (start, lambda: not is_anything_left()),
        "Every watch was checked": (start, lambda: not CHECKING.is_due()),
    }
    newcomers = list(SECONDS_TO_NEWCOMERS)
    while (awaited or newcomers) and time.monotonic() < start + PATIENCE:
        if newcomers and time.monotonic() > start + newcomers[0]:
            address = confirm_a_newcomer(newcomers[0]).email
            what = f"The welcome of someone who confirmed after {newcomers.pop(0)} s arrived"
            awaited[what] = time.monotonic(), lambda address=address: site.sink.copies()[address]  # type: ignore[misc]
        for what, (since, is_so) in list(awaited.items()):
            if is_so():
                print(f"{what} in {time.monotonic() - since:.0f} s", flush=True)
                del awaited[what]
        time.sleep(1)
    print(f"{Catch.objects.count():,} papers were caught, and {site.sink.copies().total():,} mails sent")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_paper_arguments(parser)
    parser.add_argument("--readers", type=int, default=2_000)
    parser.add_argument("--kinds", nargs="+", choices=set(KINDS), default=KINDS, help="each reader's watches")
    parser.add_argument("--sqlite", action="store_true", help="`serve` on SQLite, in place of Celery on PostgreSQL")
    arguments = parser.parse_args()
    if not arguments.stream:
        parser.error("--stream is needed.")
    with deployed(arguments, on_sqlite=arguments.sqlite) as site:
        from digest.watches.catching import CHECKING

        cache = open_cache(arguments.vectors)
        earlier = list(load_papers(arguments.stream).items())[:-PAPERS_A_WEEK]
        first_day, second_day = dict(earlier[-2 * PAPERS_A_DAY : -PAPERS_A_DAY]), dict(earlier[-PAPERS_A_DAY:])
        add_readers(arguments.readers, arguments.kinds, [paper for _, paper in earlier[: -2 * PAPERS_A_DAY]], cache)
        if arguments.sqlite:
            site.start("inbox-papers", "serve", "--port", str(free_port()))
        else:
            for name in ("beat", "fetch", "rank", "mail"):
                site.start_service(name)
        eventually(lambda: not CHECKING.is_due(), seconds=PATIENCE, every=1)
        bring_a_day(first_day, cache, int(DUE_SHARE * arguments.readers))
        measure_with_digests(site)
        bring_a_day(second_day, cache, 0)
        start = time.monotonic()
        eventually(lambda: not CHECKING.is_due(), seconds=PATIENCE, every=1)
        print(f"On a day with no digest due, every watch was checked in {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
