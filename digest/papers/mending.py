"""Read again the papers whose source text was not kept, since their formulas and names may have come out wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from django.conf import settings
from django.db.models import QuerySet

from digest.papers.configured_sources import SOURCES, arxiv_http
from digest.papers.models import Paper
from digest.papers.store import Stored, store_records
from digest.plumbing.setbacks import isolate_failures
from digest.sources import arxiv_api, biorxiv
from digest.sources.http import Http
from digest.sources.identifiers import is_preprint_doi, parse_arxiv_id
from digest.sources.records import Page

REQUESTS_A_FETCH = 10


@dataclass(frozen=True)
class _Asking:
    keys_a_request: int
    knows: Callable[[str], object]
    look_up: Callable[[Sequence[str]], Page]


def unmended(source: str) -> QuerySet[Paper]:
    return Paper.objects.filter(source=source, tex_title=None, is_sample=False)


def mend(source: str, requests: int = REQUESTS_A_FETCH) -> None:
    """Ask the source again for the newest papers whose source text was not kept, and store its answers.

    Raises SourceError.
    """
    if (asking := _asking(source)) is None:
        return
    newest_first = unmended(source).order_by("-listed_on").values_list("key", flat=True)
    keys = list(newest_first[: requests * asking.keys_a_request])
    for start in range(0, len(keys), asking.keys_a_request):
        some = keys[start : start + asking.keys_a_request]
        if known := list(filter(asking.knows, some)):
            isolate_failures(asking.look_up(known).records, lambda records: store_records(records, Stored(), date.max))
        # The source no longer has the rest, so they stay as they are.
        unmended(source).filter(key__in=some).update(tex_title="")


def _asking(source: str) -> _Asking | None:
    http = Http(attempts=1)
    if source == "arxiv":
        url = settings.ARXIV_API_URL
        return _Asking(arxiv_api.MAX_IDS, parse_arxiv_id, lambda keys: arxiv_api.look_up(url, arxiv_http(http), keys))
    if source in biorxiv.SERVERS:
        return _Asking(1, is_preprint_doi, lambda keys: SOURCES[source].build(http).look_up(keys[0]))
    return None
