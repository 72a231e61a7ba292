"""Give each text its vector, once, with this process's one encoder."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Max, QuerySet

from digest.errors import OperatorError
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers, unembedded
from digest.papers.models import DOCUMENT_FIELDS, Embedded, EncoderState, Paper
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.locks import lock
from digest.plumbing.setbacks import Work, putting_off_failures
from digest.ranking.documents import Corpus, PackedDocuments
from digest.ranking.encoder import Encoder, encoder_of

# A reader who has just confirmed waits for the batch in hand.
BATCH = {"cpu": 64, "cuda": 2_048}


def process_encoder() -> Encoder:
    return encoder_of(settings.DIGEST_MODEL, settings.DIGEST_DEVICE)


def site_encoder() -> Encoder:
    """Load the configured model, and leave the outcome where `status` can see it."""
    states = EncoderState.objects
    try:
        encoder = process_encoder()
    except OperatorError as error:
        states.update_or_create(model=settings.DIGEST_MODEL, defaults={"device": "", "error": str(error)})
        raise
    outcome = {"device": encoder.device, "error": ""}
    if not states.filter(model=encoder.name, **outcome).exists():
        states.update_or_create(model=encoder.name, defaults=outcome)
    return encoder


def embed_next_papers() -> int:
    """Embed one batch of waiting papers, newest first, and return how many it held."""
    waiting = unembedded(Paper.objects.all())
    if not waiting.exists():
        return 0
    return len(_embed(waiting.order_by("-listed_on")[: BATCH[site_encoder().device]]))


def embed_papers(papers: QuerySet[Paper]) -> list[Paper]:
    """Embed these papers ahead of the others that wait. Returns those that now have a vector."""
    _embed(unembedded(papers))
    return list(papers.filter(vector_model=settings.DIGEST_MODEL))


def _embed(waiting: QuerySet[Paper]) -> list[Paper]:
    encoder = site_encoder()
    with lock("embed"):
        batch = list(waiting)
        latest = Paper.objects.aggregate(latest=Max("vector_batch", default=0))["latest"]
        embed = partial(embed_rows, encoder=encoder, vector_batch=latest + 1)
        putting_off_failures(Work.EMBEDDING, EMBEDDING.back_off, batch, embed)
    return batch


def embed_all_papers(
    on_batch: Callable[[int, int], None] = lambda done, total: None, only_recent: bool = False
) -> None:
    """Embed every paper that waits, a batch at a time.

    With `only_recent`, stop once digests can go out, and leave older papers to the schedule.
    """
    waiting = unembedded(recent_papers(LONGEST_LOOK_BACK) if only_recent else Paper.objects.all())
    total = left = waiting.count()
    while left:
        embed_next_papers()
        left = waiting.count()
        on_batch(max(0, total - left), total)


def embed_rows(rows: Sequence[Embedded], encoder: Encoder, **also: int) -> None:
    """Save a vector, and `also` these fields, for each row that has none from this model."""
    stale = [row for row in rows if row.vector_model != encoder.name]
    if not stale:
        return
    give_vectors(stale, encoder)
    with transaction.atomic():
        # In one order, so that two workers cannot each wait for the other.
        for row in sorted(stale, key=lambda row: (type(row).__name__, row.pk or 0)):
            # A fetch may have brought its abstract meanwhile.
            unchanged = type(row)._default_manager.filter(pk=row.pk, abstract=row.abstract)
            unchanged.update(vector=row.vector, vector_model=encoder.name, **also)


def give_vectors(rows: Sequence[Embedded], encoder: Encoder) -> None:
    """Give a vector to each row that has none from this model, in memory alone."""
    if stale := [row for row in rows if row.vector_model != encoder.name]:
        for row, vector in zip(stale, encoder.encode([row.document.text for row in stale]), strict=True):
            row.vector = vector.astype("<f2").tobytes()
            row.vector_model = encoder.name


def corpus_of(rows: Sequence[Embedded]) -> Corpus:
    width = len(rows[0].vector) // 2 if rows else 0
    vectors = np.frombuffer(b"".join(row.vector for row in rows), dtype="<f2").reshape(len(rows), width)
    return Corpus([row.document for row in rows], vectors)


def stored_corpus(papers: QuerySet[Paper]) -> Corpus:
    """The corpus of these papers, read without holding their rows."""
    documents = PackedDocuments()
    vectors = bytearray()
    for paper in papers.only(*DOCUMENT_FIELDS, "vector").iterator(chunk_size=200):
        documents.append(paper.document)
        vectors += paper.vector
    return Corpus(documents, np.frombuffer(vectors, "<f2").reshape(len(documents), -1 if vectors else 0))


EMBEDDING = Job(
    name=Work.EMBEDDING,
    queue=Queue.RANK,
    due=lambda: unembedded(Paper.objects.all()).exists(),
    run=lambda _: embed_next_papers(),
    items=("paper", "papers"),
)
