"""Read again the papers whose source text was not kept, since their formulas and names may have come out wrong."""

from collections.abc import Sequence
from datetime import date

from django.conf import settings

from digest.papers.configured_sources import SOURCES, arxiv_http
from digest.papers.models import Paper
from digest.papers.store import Stored, store_records
from digest.plumbing.setbacks import isolate_failures
from digest.sources import arxiv_api, biorxiv
from digest.sources.http import Http
from digest.sources.identifiers import parse_arxiv_id
from digest.sources.records import Page

REQUESTS_A_FETCH = 10


def mend(source: str) -> None:
    """Ask the source again for the newest papers whose source text was not kept, and store its answers.

    Raises SourceError.
    """
    if source != "arxiv" and source not in biorxiv.SERVERS:
        return
    keys_a_request = arxiv_api.MAX_IDS if source == "arxiv" else 1
    unmended = Paper.objects.filter(source=source, tex_title=None, is_sample=False)
    keys = list(unmended.order_by("-listed_on").values_list("key", flat=True)[: REQUESTS_A_FETCH * keys_a_request])
    for start in range(0, len(keys), keys_a_request):
        some = keys[start : start + keys_a_request]
        isolate_failures(_look_up(source, some).records, lambda records: store_records(records, Stored(), date.max))
        # The source no longer has the rest, so they stay as they are.
        unmended.filter(key__in=some).update(tex_title="")


def _look_up(source: str, keys: Sequence[str]) -> Page:
    http = Http(attempts=1)
    if source != "arxiv":
        return SOURCES[source].build(http).look_up(keys[0])
    ids = list(filter(parse_arxiv_id, keys))
    return arxiv_api.look_up(settings.ARXIV_API_URL, arxiv_http(http), ids) if ids else Page()
