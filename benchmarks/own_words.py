"""What composing a digest costs for each reader, when readers share their interests and when each has their own.

Each reader has three interests, which are the last words of older papers' titles. The multilingual model is off unless
`--translate` is given, and then translates the few that do not look English.
"""

import argparse
import cProfile
import os
import random
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

from django.utils import timezone

from benchmarks.deployment import PAPERS_A_WEEK, add_paper_arguments, deployed
from benchmarks.tasks import load_papers

INTERESTS_EACH = 3
SHARED_INTERESTS = 50
WARM_UP = 500


def made_up_interests(stream: Path) -> list[str]:
    """The last two to four words of older papers' titles, each once."""
    chance = random.Random(0)
    older = list(load_papers(stream).values())[:-PAPERS_A_WEEK]
    endings = {" ".join(paper.title.lower().split()[-chance.randint(2, 4) :]) for paper in older}
    interests = sorted(ending for ending in endings if ending.replace(" ", "").isalpha())
    return chance.sample(interests, len(interests))


def milliseconds_a_reader(count: int, interests: Callable[[], Sequence[str]], profile: Path | None = None) -> float:
    from accounts.models import Subscriber
    from benchmarks.subscribers import address_of
    from digest.editions.composing import compose_all

    now = timezone.now()
    first = Subscriber.objects.count()
    Subscriber.objects.bulk_create(
        Subscriber(email=address_of(number), state="active", confirmed_at=now, next_due_at=now, interests=interests())
        for number in range(first, first + count)
    )
    with cProfile.Profile() if profile else nullcontext() as profiler:
        start = time.perf_counter()
        composed = compose_all()
        seconds = time.perf_counter() - start
    if profiler and profile:
        profiler.dump_stats(profile)
    if composed.queued + composed.empty != count:
        raise AssertionError(f"Not every reader was served: {composed}")
    return 1_000 * seconds / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_paper_arguments(parser)
    parser.add_argument("--readers", type=int, default=2_000)
    parser.add_argument("--profile", type=Path, help="a file for cProfile's record of the readers with their own words")
    parser.add_argument("--translate", action="store_true", help="translate the interests that do not look English")
    arguments = parser.parse_args()
    if not arguments.translate:
        os.environ["DIGEST_MULTILINGUAL_MODEL"] = "none"
    if not arguments.stream:
        parser.error("--stream is needed")
    unused = made_up_interests(arguments.stream)
    shared = unused[:SHARED_INTERESTS]
    chance = random.Random(0)

    def own() -> list[str]:
        return [unused.pop() for _ in range(INTERESTS_EACH)]

    with deployed(arguments, on_sqlite=True):
        milliseconds_a_reader(WARM_UP, own)
        figure = milliseconds_a_reader(arguments.readers, lambda: chance.sample(shared, INTERESTS_EACH))
        print(f"Three interests that others share: {figure:.1f} ms a reader", flush=True)
        figure = milliseconds_a_reader(arguments.readers, own, arguments.profile)
        print(f"Three interests of their own, not yet embedded: {figure:.1f} ms a reader")


if __name__ == "__main__":
    main()
