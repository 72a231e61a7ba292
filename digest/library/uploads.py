"""Taking an upload in, splitting it into items, and taking it back."""

from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.library.models import Item, Upload
from digest.papers.text import plain_line
from digest.references.entries import Reference, Unread, UnreadableLibraryError
from digest.references.reading import MAX_BYTES, decode, read_library

MAX_WAITING = 3
MAX_A_DAY = 50
MAX_ENTRIES_A_READER = 30_000


@transaction.atomic
def accept_upload(reader: Subscriber, name: str, content: bytes) -> Upload:
    """Store it for the background. Raises UnreadableLibraryError."""
    decode(content)
    Subscriber.objects.select_for_update().filter(pk=reader.pk).first()
    if reader.uploads.filter(is_finished=False).count() >= MAX_WAITING:
        raise UnreadableLibraryError(f"{MAX_WAITING} uploads are still being read. Add this one when they are done.")
    if reader.uploads.filter(created_at__gt=timezone.now() - timedelta(days=1)).count() >= MAX_A_DAY:
        raise UnreadableLibraryError(f"The limit is {MAX_A_DAY} uploads a day. Please go on tomorrow.")
    return Upload.objects.create(subscriber=reader, name=plain_line(name)[-200:], content=content)


def accept_file(reader: Subscriber, path: Path) -> Upload:
    with path.open("rb") as file:
        return accept_upload(reader, path.name, file.read(MAX_BYTES + 1))


def split(upload: Upload) -> None:
    """Raises UnreadableLibraryError."""
    entries = read_library(upload.name, bytes(upload.content))
    held = Upload.objects.filter(subscriber_id=upload.subscriber_id).aggregate(held=Sum("added", default=0))["held"]
    if held + len(entries) > MAX_ENTRIES_A_READER:
        raise UnreadableLibraryError(f"A library may have {MAX_ENTRIES_A_READER:,} papers. Remove an earlier upload.")
    problems = [str(entry) for entry in entries if isinstance(entry, Unread)]
    with transaction.atomic():
        if Upload.objects.filter(pk=upload.pk).update(content=b"", total=len(entries), problems=problems):
            items = (Item(upload=upload, **asdict(entry)) for entry in entries if isinstance(entry, Reference))
            Item.objects.bulk_create(items, batch_size=500)


@transaction.atomic
def remove_upload(reader: Subscriber, upload_id: int) -> None:
    """Its likes go with it, except those that the reader has since voted on."""
    if upload := reader.uploads.select_for_update().only("pk", "subscriber").filter(pk=upload_id).first():
        Vote.objects.filter(item__upload=upload, is_imported=True).only("pk").delete()
        upload.delete()
