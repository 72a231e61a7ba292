"""Bring the items of a reader's Zotero upload, and so their likes, into line with what has changed there."""

import hashlib
from collections.abc import Sequence

from django.db.models import Exists, F, OuterRef

from digest.feedback.models import Vote
from digest.library.models import Item, Upload
from digest.library.uploads import MAX_ENTRIES_A_READER, those_that_count_first
from digest.references.entries import Reference
from digest.references.zotero_api import Change
from digest.sources.records import SourceError

UPLOAD_NAME = "Zotero"
AT_ONCE = 500


def apply_changes(
    upload: Upload, changes: Sequence[Change], wanted: set[str], is_whole: bool, keeps_held: bool
) -> None:
    """Add and remove the upload's items to match the changes in Zotero.

    `wanted` are the collections that count. With `keeps_held`, a paper that has left them still counts.
    """
    changed = {change.key for change in changes}
    _take_over_former_uploads(upload, changed)
    held = {item.place: item for item in upload.items.only("upload", "place", "fingerprint")}
    counting = {
        change.key: change.entry
        for change in changes
        if isinstance(change.entry, Reference)
        and (not wanted or not wanted.isdisjoint(change.collections) or (keeps_held and change.key in held))
    }
    # An edited item may be another paper altogether, so it goes and is read again.
    same = {key for key in held.keys() & counting.keys() if held[key].fingerprint == _fingerprint(counting[key])}
    gone = [item.pk for key, item in held.items() if (is_whole or key in changed) and key not in same]
    new = [entry for key, entry in counting.items() if key not in same]
    if Vote.objects.filter(subscriber_id=upload.subscriber_id).count() + len(new) - len(gone) > MAX_ENTRIES_A_READER:
        raise SourceError(f"a reader may have {MAX_ENTRIES_A_READER:,} likes; choose fewer collections")
    _remove(gone)
    if new:
        items = (Item(upload=upload, fingerprint=_fingerprint(one), **vars(one)) for one in those_that_count_first(new))
        Item.objects.bulk_create(items, AT_ONCE)
        Upload.objects.filter(pk=upload.pk).update(total=F("total") + len(new), is_finished=False)


def _fingerprint(entry: Reference) -> str:
    return hashlib.sha256(ascii(vars(entry)).encode()).hexdigest()[:16]


def _take_over_former_uploads(upload: Upload, keys: set[str]) -> None:
    """Move the items of this library's earlier uploads into this one, and delete those uploads.

    Disconnecting leaves an upload, which would hold its likes for good. Item keys show it to be this library's.
    """
    for former in Upload.objects.filter(subscriber_id=upload.subscriber_id, name=UPLOAD_NAME, zotero=None):
        if keys.isdisjoint(former.items.values_list("place", flat=True)):
            continue
        former.items.exclude(label=None).exclude(place__in=upload.items.values("place")).update(upload=upload)
        _remove(list(former.items.values_list("pk", flat=True)))
        former.delete()


def _remove(item_ids: Sequence[int]) -> None:
    """Delete the items with their likes, unless another item or the reader's own vote holds those."""
    for start in range(0, len(item_ids), AT_ONCE):
        items = Item.objects.filter(pk__in=item_ids[start : start + AT_ONCE])
        likes = list(items.values_list("label", flat=True))
        items.delete()
        is_listed = Exists(Item.objects.filter(label=OuterRef("pk")))
        Vote.objects.filter(~is_listed, pk__in=likes, is_imported=True).only("pk").delete()
