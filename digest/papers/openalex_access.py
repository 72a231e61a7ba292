"""This site's use of OpenAlex: off without a key, and within the free budget with one."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from digest.papers.models import Paper, SourceState
from digest.papers.text import plain_line
from digest.plumbing.quotas import Quota, may_use
from digest.sources.http import Http
from digest.sources.openalex import NAME, OpenAlex, doi_of
from digest.sources.records import SourceError

# A free key has 10,000 calls a day. Two of our periods can touch one of theirs, and a call may be tried twice.
BUDGET = Quota("openalex", 2_400, timedelta(days=1))
AFTER_FAILURE = timedelta(hours=1)


def is_openalex_open() -> bool:
    resting = SourceState.objects.filter(name=NAME, next_fetch_at__gt=timezone.now())
    return bool(settings.OPENALEX_API_KEY) and not resting.exists()


def dois_of(paper: Paper) -> list[str]:
    return sorted(set(filter(None, map(doi_of, (paper.key, paper.doi)))))


@contextmanager
def asking_openalex() -> Iterator[OpenAlex]:
    """A failure ends the block, is recorded among the sources, and closes OpenAlex for a while."""
    now = timezone.now()
    try:
        yield OpenAlex(
            settings.OPENALEX_URL, Http(attempts=2, timeout=20, longest_wait=5), settings.OPENALEX_API_KEY, _spend
        )
    except SourceError as error:
        rest = min(timedelta(seconds=error.retry_after) or AFTER_FAILURE, BUDGET.period)
        outcome = {"error": plain_line(str(error)), "next_fetch_at": now + rest}
    else:
        outcome = {"error": "", "succeeded_at": now}
    SourceState.objects.update_or_create(name=NAME, defaults=outcome)


def _spend() -> None:
    if not may_use(BUDGET, NAME):
        raise SourceError(f"this site has made its {BUDGET.limit:,} calls for the day")
