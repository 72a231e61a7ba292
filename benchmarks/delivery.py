"""How fast digests go from due to delivered on PostgreSQL, Redis and Celery, beside two plain ways to send.

PostgreSQL has its default settings, and the workers are those of compose.yaml. The week has 5,000 real papers, each
with 57 made-up references, and four in ten with a figure. The made-up subscribers have one to three topics each. A
third have typed an interest, and a fifth have five likes. The time runs until the last message is marked sent.

The Django loop renders and inlines our template for each reader, and ranks and records nothing.
"""

import argparse
import multiprocessing
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

from django.db import connection

from benchmarks.citing_speed import store_lists
from benchmarks.deployment import Deployment, add_paper_arguments, deployed
from benchmarks.servers import Program, eventually, peak_megabytes

WARM_UP = 200
PLAIN_LOOP = 1_000
BARE = 20_000


def deliver(site: Deployment, count: int) -> str:
    from benchmarks import subscribers
    from digest.outbox.models import Delivery
    from digest.told.models import Edition

    site.sink.taken.clear()
    subscribers.replace_subscribers(count)
    subscribers.make_all_due()
    start = time.perf_counter()
    stored_before = _bytes_in("editions_edition", "editions_pick", "outbox_delivery")
    eventually(lambda: not subscribers.is_anything_left(), seconds=600 + count, every=0.5)
    seconds = time.perf_counter() - start
    sent = Delivery.objects.filter(state=Delivery.State.SENT).count()
    if not sent == len(site.sink.taken) == len(site.sink.copies()) == Delivery.objects.count():
        sys.exit("The ledger and the sink disagree.")
    stored = (_bytes_in("editions_edition", "editions_pick", "outbox_delivery") - stored_before) / count
    composing = Edition.objects.latest("pk").created_at - Edition.objects.earliest("pk").created_at
    return (
        f"{count:,} subscribers: {sent:,} sent in {seconds:.1f} s, {sent / seconds:,.0f} a second; "
        f"the last was composed {composing.total_seconds():.0f} s after the first; "
        f"{stored:,.0f} bytes stored an edition"
    )


def _bytes_in(*tables: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(pg_total_relation_size(name)) FROM unnest(%s::text[]) AS name", [list(tables)])
        return int(cursor.fetchone()[0])


def _usage(worker: Program) -> tuple[float, float]:
    """The peak megabytes of its largest process, and the CPU seconds of all."""
    pids = [worker.process.pid, *worker.children()]
    folders = [Path(f"/proc/{pid}") for pid in pids]
    ticks = [
        int(field) for folder in folders for field in (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    ]
    return max(map(peak_megabytes, pids)), sum(ticks) / 100


def _apart(measure: Callable[..., float], *arguments: object) -> float:
    """In a process of its own, as the workers are, so that it does not share an interpreter with the sink."""
    connection.close()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(measure, arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_paper_arguments(parser)
    parser.add_argument("--subscribers", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    with deployed(arguments) as site:
        from benchmarks import baselines, catalogue
        from digest.papers.models import Paper

        catalogue.give_figures()
        store_lists(list(Paper.objects.exclude(authors=[]).order_by("pk")), random.Random(0))
        site.start_service("beat")
        workers = {name: site.start_service(name) for name in ("rank", "mail")}
        deliver(site, WARM_UP)
        for count in arguments.subscribers:
            before = {name: _usage(worker)[1] for name, worker in workers.items()}
            print(deliver(site, count))
            for name, worker in workers.items():
                peak, seconds = _usage(worker)
                cost = 1_000 * (seconds - before[name]) / count
                print(f"  {name} worker: {cost:.2f} ms of CPU a reader, peak {peak:,.0f} MB a process", flush=True)
            print(f"  {_bytes_in('accounts_subscriber', 'accounts_subscriber_topics') / count:,.0f} bytes a subscriber")
        message = site.sink.latest
        print(f"A plain Django loop: {_apart(baselines.django_loop, PLAIN_LOOP):,.0f} a second")
        rate = _apart(baselines.bare_smtplib, BARE, message)
        print(f"Bare smtplib, with one ready message of {len(message) / 1_000:.0f} kB: {rate:,.0f} a second")


if __name__ == "__main__":
    main()
