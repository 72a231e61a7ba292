"""The sources this site reads, built from its settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings
from django.db.models import Q

from digest.errors import OperatorError
from digest.papers.turns import wait_turn
from digest.sources import arxiv
from digest.sources.http import Http
from digest.sources.huggingface import HuggingFace
from digest.sources.records import Source


@dataclass(frozen=True)
class SourceKind:
    label: str
    every: timedelta
    build: Callable[[Http], Source]
    # Which of the stored papers it has listed.
    papers: Q


def arxiv_http(http: Http | None = None) -> Http:
    return replace(http or Http(), wait_turn=lambda: wait_turn("arxiv", arxiv.SECONDS_BETWEEN_REQUESTS))


SOURCES = {
    "hf": SourceKind(
        "Hugging Face",
        timedelta(hours=1),
        lambda http: HuggingFace(settings.HF_PAPERS_URL, http),
        Q(featured_on__isnull=False),
    ),
    "arxiv": SourceKind(
        "arXiv",
        timedelta(hours=3),
        lambda http: arxiv.Arxiv(settings.ARXIV_OAI_URL, arxiv_http(http), settings.ARXIV_SETS),
        Q(version__gt=0),
    ),
}


def enabled_sources() -> list[str]:
    if unknown := set(settings.DIGEST_SOURCES) - set(SOURCES):
        raise OperatorError(f"DIGEST_SOURCES names {', '.join(sorted(unknown))}. Choose from {', '.join(SOURCES)}.")
    return [name for name in SOURCES if name in settings.DIGEST_SOURCES]
