"""Bring a day's papers to a site whose readers keep five watches each, and time its watches, digests and a welcome."""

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
from digest.sources.records import PaperRecord

if TYPE_CHECKING:
    from accounts.models import Subscriber

KINDS = ("draft", "interest", "interest", "search", "author")
PAPERS_A_DAY = 1_000
DUE_SHARE = 0.75
# A newcomer confirms so long after the papers have come, when the work is at its heaviest.
SECONDS_TO_NEWCOMERS = (1, 30)
PATIENCE = 3_600


def add_readers(count: int, kinds: Sequence[str], old_papers: list[PaperRecord]) -> None:
    """Each watch is made from an older paper of its own, so that few share their work."""
    from accounts.models import Subscriber
    from benchmarks.subscribers import address_of
    from digest.papers.models import Paper
    from digest.papers.text import clean_text
    from digest.watches.models import Watch

    papers = cycle(random.Random(0).sample(old_papers, len(old_papers)))
    last = Paper.objects.aggregate(last=Max("pk"))["last"]

    def text_for(kind: str) -> str:
        paper = next(papers)
        words = clean_text(paper.title).split()
        texts = {"draft": paper.abstract, "author": paper.authors[0], "search": " ".join(words[-2:])}
        return clean_text(texts.get(kind) or " ".join(words[-4:]))

    readers = Subscriber.objects.bulk_create(
        Subscriber(
            email=address_of(number), state="active", confirmed_at=timezone.now(), interests=[text_for("interest")]
        )
        for number in range(count)
    )
    Watch.objects.bulk_create(
        Watch(subscriber=reader, kind=kind, text=text_for(kind), checked_to=last)
        for reader in readers
        for kind in kinds
    )


def bring_a_day(records: dict[str, PaperRecord], arguments: argparse.Namespace) -> None:
    """Already embedded, since that takes the same time with any number of watches."""
    from accounts.models import Subscriber
    from benchmarks.catalogue import made_up_papers
    from digest.papers.models import Paper

    vectors = open_cache(arguments.vectors).vectors(documents(records))
    papers = list(made_up_papers(list(records.values()), vectors, len(records), 7))
    for paper in papers:
        paper.key = f"2701{paper.key[4:]}"
        paper.listed_on = timezone.now().date()
    due = Subscriber.objects.order_by("pk").values("pk")[: int(DUE_SHARE * arguments.readers)]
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


def measure(site: Deployment) -> None:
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

        earlier = list(load_papers(arguments.stream).items())[:-PAPERS_A_WEEK]
        add_readers(arguments.readers, arguments.kinds, [paper for _, paper in earlier[:-PAPERS_A_DAY]])
        start = time.monotonic()
        if arguments.sqlite:
            site.start("inbox-papers", "serve", "--port", str(free_port()))
        else:
            for name in ("beat", "fetch", "rank", "mail"):
                site.start_service(name)
        eventually(lambda: not CHECKING.is_due(), seconds=PATIENCE, every=1)
        print(f"Starting, and embedding each watch for the only time, took {time.monotonic() - start:.0f} s")
        bring_a_day(dict(earlier[-PAPERS_A_DAY:]), arguments)
        measure(site)


if __name__ == "__main__":
    main()
