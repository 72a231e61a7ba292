"""Turn uploads into likes in the background, a few seconds at a time."""

import logging
import re
from collections.abc import Callable, Sequence

from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import F, Q, QuerySet

from accounts.models import Subscriber
from digest.errors import OperatorError
from digest.feedback.models import Vote
from digest.feedback.signals import likes_imported
from digest.library.entry_lookup import unsaved_likes, why_unknown
from digest.library.models import Item, Upload
from digest.library.uploads import EMBEDDED_AT_ONCE, split
from digest.papers.embedding import give_vectors, site_encoder
from digest.plumbing.jobs import JobByRow, Queue
from digest.references.entries import UnreadableLibraryError
from digest.sources.arxiv_api import MAX_IDS
from digest.sources.identifiers import parse_arxiv_id

BATCH = MAX_IDS

Draft = tuple[Item, Vote]

log = logging.getLogger(__name__)


def read_next_batch() -> bool:
    return READING_UPLOADS.take_turn()


def read_to_the_end(upload: Upload, on_step: Callable[[Upload], object]) -> None:
    while not upload.is_finished:
        with READING_UPLOADS.lock_for(upload.subscriber_id):
            if waiting := _uploads_due().filter(pk=upload.pk).first():
                _step(waiting)
        upload.refresh_from_db()
        on_step(upload)


def _uploads_due() -> QuerySet[Upload]:
    """The unfinished uploads, the least read first, so that a short list never waits behind a large library."""
    return Upload.objects.filter(is_finished=False).order_by(F("added") + F("repeated"), "pk")


def _step(upload: Upload) -> None:
    try:
        if upload.total:
            _add_batch(upload)
        else:
            split(upload)
    except UnreadableLibraryError as error:
        _give_up(upload.pk, str(error))
    except (OperatorError, OperationalError, InterfaceError, IntegrityError):
        # The model, the database, or a vote cast at the same moment: the next try may work.
        raise
    except Exception:  # The same file would trip the parser again.
        log.exception("Upload %s could not be read", upload.pk)
        _give_up(upload.pk, "It could not be read to its end. Try another format.")


@transaction.atomic
def _give_up(upload_id: int, cause: str) -> None:
    Upload.objects.filter(pk=upload_id).update(is_finished=True, content=b"", error=cause)
    Item.objects.filter(upload_id=upload_id, label=None).delete()


def _add_batch(upload: Upload) -> None:
    items = list(upload.items.filter(label=None).order_by("pk")[:BATCH])
    drafts = list(zip(items, unsaved_likes(upload, items), strict=True))
    upload.problems += [f"{item.place}: {why_unknown(upload, item)}" for item, like in drafts if not like.title]
    upload.problems.sort(key=_line_number)
    titled = [(item, like) for item, like in drafts if like.title]
    new = _give_votes(upload, titled)
    # Any other like is embedded when it first counts.
    give_vectors(new[: max(0, EMBEDDED_AT_ONCE - upload.added)], site_encoder())
    with transaction.atomic():
        # The same lock as for removing an upload, whose likes these items may share.
        Subscriber.objects.select_for_update().filter(pk=upload.subscriber_id).first()
        if not Upload.objects.filter(pk=upload.pk).exists():
            return
        Vote.objects.bulk_create(new)
        Item.objects.filter(pk__in=[item.pk for item in items]).delete()
        Item.objects.bulk_create([item for item, _ in titled])
        upload.added += len(new)
        upload.repeated += len(titled) - len(new)
        upload.is_finished = len(items) < BATCH or upload.handled >= upload.total
        upload.save()
        likes_imported.send(Upload, reader_id=upload.subscriber_id, items=[item for item, _ in titled])


def _give_votes(upload: Upload, drafts: Sequence[Draft]) -> list[Vote]:
    """Tie each item to the reader's vote on its paper. Returns the likes that are new, unsaved."""
    titles = [item.title_hash for item, _ in drafts]
    keys = [item.key for item, _ in drafts if item.key]
    held = Item.objects.filter(Q(title_hash__in=titles) | Q(key__in=keys), label__subscriber_id=upload.subscriber_id)
    voted = Vote.objects.filter(subscriber_id=upload.subscriber_id, paper__title_hash__in=titles)
    known = {
        identifier: Vote(pk=item.label_id)
        for item in held.only("title_hash", "key", "label")
        for identifier in _identifiers(item)
    }
    known |= {title: Vote(pk=pk) for pk, title in voted.values_list("pk", "paper__title_hash")}
    new = []
    for item, like in drafts:
        item.label = next((known[identifier] for identifier in _identifiers(item) if identifier in known), like)
        if item.label is like:
            new.append(like)
        for identifier in _identifiers(item):
            known.setdefault(identifier, item.label)
    return new


def _identifiers(item: Item) -> list[int | str]:
    # Not a DOI, which all the chapters of a book may share.
    return [item.title_hash, item.key] if parse_arxiv_id(item.key) else [item.title_hash]


def _line_number(problem: str) -> int:
    """The line or entry number that a problem names; 0 for an item of Zotero's, which has a key in its place."""
    number = re.match(r"\w+ (\d+):", problem)
    return int(number[1]) if number else 0


READING_UPLOADS = JobByRow(
    name="reading uploads",
    queue=Queue.RANK,
    due=_uploads_due,
    run=_step,
    # A reader's uploads share their likes.
    owner="subscriber",
    # An upload may wait for a look-up.
    threads=2,
    items=("upload", "uploads"),
)
