"""Keep a reader's likes in step with their Zotero library."""

from collections.abc import Collection, Sequence
from dataclasses import astuple
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.library.models import Item, Upload, ZoteroLink
from digest.library.uploads import MAX_ENTRIES_A_READER, those_that_count_first
from digest.outbox.letters import Letter
from digest.outbox.link_letters import write_link_letter
from digest.outbox.models import Delivery
from digest.outbox.sender import NothingLeftError
from digest.papers.text import plain_line
from digest.plumbing.locks import lock
from digest.plumbing.quotas import Quota, may_use
from digest.plumbing.sealing import seal, unseal
from digest.references.entries import Reference
from digest.references.zotero_api import KEY, Change, KeyRefusedError, Zotero
from digest.rendering.links import site_link
from digest.sources.http import Http
from digest.sources.records import SourceError

SYNC_EVERY = timedelta(days=1)
AFTER_FAILURE = timedelta(hours=1)
TRIES = Quota("zotero", 20, timedelta(hours=1))
AT_ONCE = 500


def connect(reader: Subscriber, key: str) -> ZoteroLink:
    """A new key for the same library keeps its likes and its choice of collections. Raises ValidationError."""
    key = key.strip()
    if not KEY.fullmatch(key):
        raise ValidationError("That is not a Zotero key, which is 24 letters and digits.")
    _count_a_try(reader)
    zotero = Zotero(settings.ZOTERO_URL, Http(attempts=1, timeout=10, longest_wait=2), key)
    try:
        user_id, may_read, may_write = zotero.account()
        if may_write or not may_read:
            raise ValidationError("Make a key that allows library access, and no write access, and give us that one.")
        collections = [astuple(one) for one in zotero.collections(user_id)]
    except KeyRefusedError as error:
        raise ValidationError("Zotero does not accept that key. Check that it was copied whole.") from error
    except SourceError as error:
        raise ValidationError(f"Zotero could not be asked ({error}). Try again later.") from error
    with transaction.atomic():
        Subscriber.objects.select_for_update().filter(pk=reader.pk).first()
        link = ZoteroLink.objects.filter(subscriber=reader).first()
        if link is None or link.user_id != user_id:
            upload = link.upload if link else Upload.objects.create(subscriber=reader, name="Zotero", is_finished=True)
            link = ZoteroLink(pk=link.pk if link else None, subscriber=reader, upload=upload, user_id=user_id)
        link.sealed_key = seal(key)
        link.collections = collections
        link.error = ""
        link.next_sync_at = timezone.now() if link.synced_at or not collections else None
        link.save()
    return link


def choose_collections(link: ZoteroLink, keys: Collection[str]) -> None:
    """The whole library is then read again. Raises ValidationError."""
    _count_a_try(link.subscriber)
    chosen = [key for key, _, _ in link.collections if key in keys]
    ZoteroLink.objects.filter(pk=link.pk).update(chosen=chosen, version=0, next_sync_at=timezone.now())


def disconnect(reader: Subscriber) -> None:
    """Its likes stay, as an upload that can be removed like any other."""
    ZoteroLink.objects.filter(subscriber=reader).delete()


def sync_next_library() -> bool:
    now = timezone.now()
    due = ZoteroLink.objects.filter(next_sync_at__lte=now, subscriber__state__in=("active", "paused")).exclude(
        sealed_key=""
    )
    with lock("zotero", wait=False) as taken:
        if not taken or (link := due.order_by("next_sync_at").first()) is None:
            return False
        row = ZoteroLink.objects.filter(pk=link.pk)
        # First, so that one that raises an error does not hold up the rest.
        row.update(next_sync_at=now + AFTER_FAILURE)
        try:
            _sync(link)
        except KeyRefusedError:
            _note_refusal(link)
        except SourceError as error:
            wait = min(max(AFTER_FAILURE, timedelta(seconds=error.retry_after)), SYNC_EVERY)
            row.update(error=plain_line(str(error)), next_sync_at=now + wait)
    return True


def write_refusal_notice(delivery: Delivery) -> Letter:
    if not ZoteroLink.objects.filter(subscriber_id=delivery.subscriber_id, sealed_key="").exists():
        raise NothingLeftError
    return write_link_letter(
        subject="Zotero no longer accepts your key",
        heading="Your Zotero library is out of step",
        text="Zotero no longer accepts the key that you gave us. Your likes are kept, but no new ones are added.",
        button="Give a new key",
        link=site_link("my-library"),
        small_print="If you revoked it on purpose, there is nothing to do.",
        otherwise="We will not write about it again.",
    )


def _count_a_try(reader: Subscriber) -> None:
    if not may_use(TRIES, str(reader.pk)):
        raise ValidationError(f"Zotero can be set up {TRIES.limit} times an hour. Try again later.")


def _sync(link: ZoteroLink) -> None:
    if not (key := unseal(link.sealed_key)):
        raise KeyRefusedError("the site's own key has changed")
    zotero = Zotero(settings.ZOTERO_URL, Http(attempts=2, timeout=30, longest_wait=30), key)
    collections = [astuple(one) for one in zotero.collections(link.user_id)]
    wanted = _with_their_children(link.chosen, collections)
    # Moving a collection changes none of its items.
    since = link.version if wanted == _with_their_children(link.chosen, link.collections) else 0
    changes = zotero.changes(link.user_id, since)
    now = timezone.now()
    with lock("library"), transaction.atomic():
        Subscriber.objects.select_for_update().filter(pk=link.subscriber_id).first()
        # The reader may have chosen otherwise, or disconnected, meanwhile.
        unchanged = ZoteroLink.objects.filter(pk=link.pk, sealed_key=link.sealed_key, version=link.version).first()
        if unchanged and unchanged.chosen == link.chosen:
            _apply(link.upload, changes, wanted, is_whole=not since)
            done = {"version": zotero.version, "synced_at": now, "next_sync_at": now + SYNC_EVERY, "error": ""}
            ZoteroLink.objects.filter(pk=link.pk).update(collections=collections, **done)


def _with_their_children(chosen: Collection[str], collections: Sequence[Sequence[str]]) -> set[str]:
    found = set(chosen)
    while children := {key for key, _, parent in collections if parent in found} - found:
        found |= children
    return found


def _apply(upload: Upload, changes: Sequence[Change], wanted: set[str], is_whole: bool) -> None:
    counting = {
        change.key: change.entry
        for change in changes
        if isinstance(change.entry, Reference) and (not wanted or not wanted.isdisjoint(change.collections))
    }
    held = dict(upload.items.values_list("place", "pk"))
    gone = [
        held[key] for key in (held.keys() if is_whole else held.keys() & {one.key for one in changes}) - counting.keys()
    ]
    new = [entry for key, entry in counting.items() if key not in held]
    if Vote.objects.filter(subscriber_id=upload.subscriber_id).count() + len(new) - len(gone) > MAX_ENTRIES_A_READER:
        raise SourceError(f"a reader may have {MAX_ENTRIES_A_READER:,} likes; choose fewer collections")
    for start in range(0, len(gone), AT_ONCE):
        items = Item.objects.filter(pk__in=gone[start : start + AT_ONCE])
        likes = list(items.values_list("label", flat=True))
        items.delete()
        is_listed = Exists(Item.objects.filter(label=OuterRef("pk")))
        Vote.objects.filter(~is_listed, pk__in=likes, is_imported=True).only("pk").delete()
    if new:
        Item.objects.bulk_create((Item(upload=upload, **vars(entry)) for entry in those_that_count_first(new)), AT_ONCE)
        Upload.objects.filter(pk=upload.pk).update(total=F("total") + len(new), is_finished=False)


@transaction.atomic
def _note_refusal(link: ZoteroLink) -> None:
    if ZoteroLink.objects.filter(pk=link.pk, sealed_key=link.sealed_key).update(sealed_key="", error=""):
        expires_at = timezone.now() + timedelta(days=7)
        Delivery.objects.create(subscriber_id=link.subscriber_id, kind=Delivery.Kind.ZOTERO, expires_at=expires_at)
