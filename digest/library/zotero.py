"""Keep a reader's likes in step with their Zotero library."""

import math
from collections.abc import Collection
from dataclasses import astuple
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Subscriber
from digest.library.models import ZoteroLink
from digest.library.reading_uploads import READING_UPLOADS
from digest.library.zotero_access import MAX_TYPED_TRIALS, asking_zotero, is_zotero_open
from digest.library.zotero_collections import Rows, lost_collections, with_their_children
from digest.library.zotero_items import UPLOAD_NAME, apply_changes
from digest.outbox.letters import Letter
from digest.outbox.link_letters import write_link_letter
from digest.outbox.models import Delivery
from digest.outbox.sender import NothingLeftError
from digest.papers.text import plain_line
from digest.plumbing.jobs import JobByRow, Queue
from digest.plumbing.quotas import Quota, may_use
from digest.plumbing.sealing import seal, unseal
from digest.plumbing.setbacks import BackOff, forget
from digest.references.zotero_api import KEY, Change, KeyRefusedError, Zotero
from digest.rendering.links import site_link
from digest.rendering.wording import counted
from digest.sources.http import Http
from digest.sources.records import SourceError

SYNC_EVERY = timedelta(days=1)
TRIES = Quota("zotero", 20, timedelta(hours=1))
SECONDS_TO_CONNECT = 30
# The largest library has 300 pages.
SECONDS_TO_SYNC = 900


def connect(reader: Subscriber, key: str) -> ZoteroLink:
    """Link the reader to the Zotero library that the key opens. Raises ValidationError.

    A new key for the same library keeps its likes and its choice of collections.
    """
    key = key.strip()
    if not KEY.fullmatch(key):
        raise ValidationError("That is not a Zotero key, which is 24 letters and digits.")
    _count_a_try(reader)
    http = Http(attempts=1, timeout=10, longest_wait=2).within(SECONDS_TO_CONNECT)
    try:
        with asking_zotero(reader.pk, key, http, MAX_TYPED_TRIALS) as zotero:
            user_id, may_read, may_write = zotero.account()
            if may_write or not may_read:
                raise ValidationError(
                    "Make a key that allows library access, and no write access, and give us that one."
                )
            collections = [astuple(one) for one in zotero.at_one_version(lambda: zotero.collections(user_id))]
    except KeyRefusedError as error:
        raise ValidationError("Zotero does not accept that key. Check that it was copied whole.") from error
    except SourceError as error:
        when = f"in {counted(math.ceil(error.retry_after / 60), 'minute')}" if error.retry_after else "later"
        raise ValidationError(f"Zotero could not be asked ({error}). Try again {when}.") from error
    with transaction.atomic():
        Subscriber.objects.select_for_update().filter(pk=reader.pk).first()
        link = ZoteroLink.objects.filter(subscriber=reader).first()
        if link is None or link.user_id != user_id:
            upload = link.upload if link else reader.uploads.create(name=UPLOAD_NAME, is_finished=True)
            link = ZoteroLink(pk=link.pk if link else None, subscriber=reader, upload=upload, user_id=user_id)
        link.sealed_key = seal(key)
        # Otherwise the next reading stores them, once it has seen what became of the old ones.
        if not link.synced_at:
            link.collections = collections
        link.error = ""
        link.next_sync_at = timezone.now() if link.synced_at or not collections else None
        link.save()
        forget(SYNCING.name, link.pk)
    return link


def choose_collections(link: ZoteroLink, keys: Collection[str]) -> None:
    """Set which collections count as likes. The whole library is then read again. Raises ValidationError."""
    _count_a_try(link.subscriber)
    chosen = [key for key, _, _ in link.collections if key in keys]
    if len(chosen) < len(keys):
        raise ValidationError("A collection that you ticked is no longer in Zotero. Please choose again.")
    ZoteroLink.objects.filter(pk=link.pk).update(chosen=chosen, lost={}, version=0, next_sync_at=timezone.now())
    forget(SYNCING.name, link.pk)


def disconnect(reader: Subscriber) -> None:
    """Remove the reader's link to Zotero. Its likes stay, as an upload that can be removed like any other."""
    ZoteroLink.objects.filter(subscriber=reader).delete()


def write_refusal_notice(delivery: Delivery) -> Letter:
    """The letter that says what has put the library out of step: a refused key, or a collection that is gone."""
    link = ZoteroLink.objects.filter(subscriber_id=delivery.subscriber_id).first()
    if link is None or (link.sealed_key and not link.lost):
        raise NothingLeftError
    if link.sealed_key:
        return write_link_letter(
            subject="A collection that you chose is gone from Zotero",
            heading="Your Zotero library is out of step",
            text="A collection whose papers count as your likes has been trashed or erased. Those likes are kept "
            "until you choose your collections again.",
            button="Choose collections",
            link=site_link("my-library"),
            small_print="If you restore it in Zotero, there is nothing to do.",
            otherwise="We will not write about it again.",
        )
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


def _links_due() -> QuerySet[ZoteroLink]:
    due = ZoteroLink.objects.filter(next_sync_at__lte=timezone.now(), subscriber__state__in=("active", "paused"))
    due = due.exclude(sealed_key="").order_by("next_sync_at")
    return due if due.exists() and is_zotero_open() else due.none()


def _sync_or_tell(link: ZoteroLink) -> None:
    try:
        _sync(link)
    except KeyRefusedError:
        _note_refusal(link)
    except SourceError as error:
        ZoteroLink.objects.filter(pk=link.pk).update(error=plain_line(str(error)))
        raise


def _sync(link: ZoteroLink) -> None:
    if not (key := unseal(link.sealed_key)):
        raise KeyRefusedError("the site's own key has changed")
    http = Http(attempts=2, timeout=20, longest_wait=5).within(SECONDS_TO_SYNC)
    with asking_zotero(link.subscriber_id, key, http) as zotero:
        collections, since, changes = zotero.at_one_version(lambda: _read(zotero, link))
    wanted = with_their_children(link.chosen, collections)
    lost = lost_collections(link.chosen, link.collections, link.lost, collections)
    now = timezone.now()
    with READING_UPLOADS.lock_for(link.subscriber_id), transaction.atomic():
        Subscriber.objects.select_for_update().filter(pk=link.subscriber_id).first()
        # The reader may have chosen otherwise, or disconnected, meanwhile.
        unchanged = ZoteroLink.objects.filter(pk=link.pk, sealed_key=link.sealed_key, version=link.version).first()
        if unchanged and (unchanged.chosen, unchanged.lost) == (link.chosen, link.lost):
            apply_changes(link.upload, changes, wanted, is_whole=not since, keeps_held=bool(lost))
            done = {"version": zotero.version, "synced_at": now, "next_sync_at": now + SYNC_EVERY, "error": ""}
            ZoteroLink.objects.filter(pk=link.pk).update(collections=collections, lost=lost, **done)
            if lost and not link.lost:
                _queue_notice(link)


def _read(zotero: Zotero, link: ZoteroLink) -> tuple[Rows, int, list[Change]]:
    """The collections, the version after which the changes were made, and those changes."""
    collections = [astuple(one) for one in zotero.collections(link.user_id)]
    # Moving or restoring a collection changes none of its items.
    is_same_choice = with_their_children(link.chosen, collections) == with_their_children(link.chosen, link.collections)
    is_restored = any(key in link.lost for key, _, _ in collections)
    since = link.version if is_same_choice and not is_restored else 0
    return collections, since, zotero.changes(link.user_id, since)


@transaction.atomic
def _note_refusal(link: ZoteroLink) -> None:
    if ZoteroLink.objects.filter(pk=link.pk, sealed_key=link.sealed_key).update(sealed_key="", error=""):
        _queue_notice(link)


def _queue_notice(link: ZoteroLink) -> None:
    expires_at = timezone.now() + timedelta(days=7)
    Delivery.objects.create(subscriber_id=link.subscriber_id, kind=Delivery.Kind.ZOTERO, expires_at=expires_at)


SYNCING = JobByRow(
    name="syncing with Zotero",
    queue=Queue.FETCH,
    due=_links_due,
    run=_sync_or_tell,
    back_off=BackOff(timedelta(minutes=10), timedelta(hours=6)),
    threads=3,
    longest_turn=timedelta(minutes=30),
    items=("library", "libraries"),
)
