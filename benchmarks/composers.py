"""How much faster two one-thread `rank` workers compose than one, on PostgreSQL, Redis and Celery.

It uses the deployment of `benchmarks.delivery`, and sends nothing.
"""

import argparse
import time

from django.utils import timezone

from benchmarks.deployment import Deployment, add_paper_arguments, deployed
from benchmarks.servers import eventually

WARM_UP = 8_000


def readers_a_second(count: int) -> float:
    from benchmarks import subscribers
    from digest.celery import wake
    from digest.editions.due import Round
    from digest.told.models import Edition

    subscribers.replace_subscribers(count)
    subscribers.make_all_due()
    start = time.perf_counter()
    wake("rank")
    eventually(lambda: not Round(timezone.now()).readers().exists(), seconds=300 + count / 20, every=0.5)
    seconds = time.perf_counter() - start
    if not count == Edition.objects.count() == Edition.objects.values("subscriber").distinct().count():
        raise AssertionError("Not every reader has one edition.")
    return count / seconds


def compare(site: Deployment, workers: int, readers: int) -> None:
    site.start_service("beat")
    rates = []
    for number in range(workers):
        site.start_composer(number)
        # Until the new worker has loaded the model and the pool.
        time.sleep(20)
        readers_a_second(WARM_UP)
        rates.append(readers_a_second(readers))
        print(
            f"{number + 1} composing: {rates[-1]:,.0f} readers a second, {rates[-1] / rates[0]:.2f} times one",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_paper_arguments(parser)
    parser.add_argument("--readers", type=int, default=24_000)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    with deployed(arguments) as site:
        compare(site, arguments.workers, arguments.readers)


if __name__ == "__main__":
    main()
