"""Give each text its vector, once, with this process's one encoder."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from django.conf import settings
from django.db import transaction

from digest.errors import OperatorError
from digest.locks import lock
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers, unembedded
from digest.papers.models import Embedded, EncoderState, Paper
from digest.ranking.documents import Corpus
from digest.ranking.encoder import Encoder, load_encoder

BATCH = {"cpu": 128, "cuda": 2_048}

_load_once = cache(load_encoder)


def site_encoder() -> Encoder:
    """Load the configured model, and leave the outcome where `status` can see it."""
    states = EncoderState.objects
    try:
        encoder = _load_once(settings.DIGEST_MODEL, settings.DIGEST_DEVICE)
    except OperatorError as error:
        states.update_or_create(model=settings.DIGEST_MODEL, defaults={"device": "", "error": str(error)})
        raise
    outcome = {"device": encoder.device, "error": ""}
    if not states.filter(model=encoder.name, **outcome).exists():
        states.update_or_create(model=encoder.name, defaults=outcome)
    return encoder


def embed_next_papers() -> int:
    """Embed one batch, newest first, and say how many it held."""
    waiting = unembedded(Paper.objects.all())
    if not waiting.exists():
        return 0
    encoder = site_encoder()
    with lock("embed"):
        batch = list(waiting.order_by("-listed_on")[: BATCH[encoder.device]])
        embed_rows(batch, encoder)
    return len(batch)


def embed_all_papers(
    on_batch: Callable[[int, int], None] = lambda done, total: None, only_recent: bool = False
) -> None:
    """With `only_recent`, stop once digests can go out, and leave older papers to the schedule."""
    waiting = unembedded(recent_papers(LONGEST_LOOK_BACK) if only_recent else Paper.objects.all())
    total = left = waiting.count()
    while left:
        embed_next_papers()
        left = waiting.count()
        on_batch(max(0, total - left), total)


def embed_rows(rows: Sequence[Embedded], encoder: Encoder) -> None:
    """Save a vector for each row that has none from this model."""
    stale = [row for row in rows if row.vector_model != encoder.name]
    if not stale:
        return
    vectors = encoder.encode([row.document.text for row in stale])
    with transaction.atomic():
        for row, vector in zip(stale, vectors, strict=True):
            row.vector, row.vector_model = vector.astype("<f2").tobytes(), encoder.name
            type(row)._default_manager.filter(pk=row.pk).update(vector=row.vector, vector_model=row.vector_model)


def corpus_of(rows: Sequence[Embedded]) -> Corpus:
    width = len(rows[0].vector) // 2 if rows else 0
    vectors = np.frombuffer(b"".join(row.vector for row in rows), dtype="<f2").reshape(len(rows), width)
    return Corpus([row.document for row in rows], vectors)
