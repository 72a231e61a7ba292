"""The sources this site reads, built from its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings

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
    build: Callable[[], Source]


def arxiv_http() -> Http:
    return Http(wait_turn=lambda: wait_turn("arxiv", arxiv.SECONDS_BETWEEN_REQUESTS))


SOURCES = {
    "hf": SourceKind("Hugging Face", timedelta(hours=1), lambda: HuggingFace(settings.HF_PAPERS_URL, Http())),
    "arxiv": SourceKind(
        "arXiv", timedelta(hours=3), lambda: arxiv.Arxiv(settings.ARXIV_OAI_URL, arxiv_http(), settings.ARXIV_SETS)
    ),
}


def enabled_sources() -> list[str]:
    if unknown := set(settings.DIGEST_SOURCES) - set(SOURCES):
        raise OperatorError(f"DIGEST_SOURCES names {', '.join(sorted(unknown))}. Choose from {', '.join(SOURCES)}.")
    return [name for name in SOURCES if name in settings.DIGEST_SOURCES]
