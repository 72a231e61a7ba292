"""Taking an upload in, splitting it into items, and taking it back."""

from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.library.models import Item, Upload
from digest.papers.text import plain_line
from digest.plumbing.quotas import Quota, may_use
from digest.ranking.documents import shuffled_position
from digest.references.entries import Reference, Unread, UnreadableLibraryError
from digest.references.reading import MAX_BYTES, read_library, require_readable

# The ranker learns from no more of a library than this.
EMBEDDED_AT_ONCE = 256
MAX_WAITING = 3
# Also those that could not be read, or were removed again.
A_DAY = Quota("uploads", 50, timedelta(days=1))
MAX_ENTRIES_A_READER = 30_000
# Each week's export lists the same papers again.
MAX_ITEMS_A_READER = 300_000


@transaction.atomic
def accept_upload(reader: Subscriber, name: str, content: bytes) -> Upload:
    """Store an upload unread, to be read in the background. Raises UnreadableLibraryError."""
    require_readable(content)
    Subscriber.objects.select_for_update().filter(pk=reader.pk).first()
    if reader.uploads.filter(is_finished=False).count() >= MAX_WAITING:
        raise UnreadableLibraryError(f"{MAX_WAITING} uploads are still being read. Add this one when they are done.")
    if not may_use(A_DAY, str(reader.pk)):
        raise UnreadableLibraryError(f"The limit is {A_DAY.limit} uploads a day. Please go on tomorrow.")
    return Upload.objects.create(subscriber=reader, name=plain_line(name[-200:]), content=content)


def accept_file(reader: Subscriber, path: Path) -> Upload:
    with path.open("rb") as file:
        return accept_upload(reader, path.name, file.read(MAX_BYTES + 1))


def split(upload: Upload) -> None:
    """Parse the upload's content, and store an item for each reference in it. Raises UnreadableLibraryError."""
    _require_room(upload.subscriber_id, 1)
    entries = read_library(upload.name, bytes(upload.content))
    _require_room(upload.subscriber_id, len(entries))
    problems = [str(entry) for entry in entries if isinstance(entry, Unread)]
    with transaction.atomic():
        if Upload.objects.filter(pk=upload.pk).update(content=b"", total=len(entries), problems=problems):
            references = those_that_count_first([entry for entry in entries if isinstance(entry, Reference)])
            Item.objects.bulk_create((Item(upload=upload, **vars(entry)) for entry in references), batch_size=500)


def those_that_count_first(references: list[Reference]) -> list[Reference]:
    """The references, with those that the ranker learns from first.

    The picks are then final after the first few batches, however large the library.
    """
    if len(references) <= EMBEDDED_AT_ONCE:
        return references
    last_position = sorted(shuffled_position(reference.title) for reference in references)[EMBEDDED_AT_ONCE - 1]
    return sorted(references, key=lambda reference: shuffled_position(reference.title) > last_position)


def likes_only_from(upload: Upload) -> QuerySet[Vote]:
    """The upload's likes that no other upload lists, and that the reader has not voted on."""
    elsewhere = Item.objects.filter(label=OuterRef("pk")).exclude(upload=upload)
    return Vote.objects.filter(~Exists(elsewhere), pk__in=upload.items.values("label"), is_imported=True)


@transaction.atomic
def remove_upload(reader: Subscriber, upload_id: int) -> int | None:
    """Delete the upload and the likes that come only from it. Returns how many likes went, or None if it was gone."""
    Subscriber.objects.select_for_update().filter(pk=reader.pk).first()
    upload = reader.uploads.only("pk", "subscriber").filter(pk=upload_id).first()
    if upload is None:
        return None
    _, deleted = likes_only_from(upload).only("pk").delete()
    upload.delete()
    return deleted.get(Vote._meta.label, 0)


def _require_room(reader_id: int, entries: int) -> None:
    held = Item.objects.filter(upload__subscriber=reader_id).aggregate(
        items=Count("*"), papers=Count("label", distinct=True)
    )
    if held["papers"] + entries > MAX_ENTRIES_A_READER:
        raise UnreadableLibraryError(f"A library may have {MAX_ENTRIES_A_READER:,} papers. Remove an earlier upload.")
    if held["items"] + entries > MAX_ITEMS_A_READER:
        raise UnreadableLibraryError(
            f"Your uploads may have {MAX_ITEMS_A_READER:,} entries in all. Remove an earlier upload."
        )
