"""Collections: named sets of a reader's saved papers. They teach the ranker nothing."""

from collections.abc import Iterable, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.text import plain_line
from digest.plumbing.merging import merged
from digest.reading_list.entries import AnyPaper, saved_rows
from digest.reading_list.models import MAX_COLLECTION_NAME, Collected, Collection
from digest.reading_list.saving import file_paper, lock_list

MAX_COLLECTIONS = 200
MAX_AT_ONCE = 100


def collections_of(reader_id: int) -> list[Collection]:
    return by_name(Collection.objects.filter(subscriber_id=reader_id))


def by_name(collections: Iterable[Collection]) -> list[Collection]:
    return sorted(collections, key=lambda one: (one.place_by_name, one.pk))


def with_counts(collections: QuerySet[Collection]) -> QuerySet[Collection]:
    """Each with its number of papers, as `count`."""
    hidden = Collected.objects.filter(saved__paper__in=hidden_ids()).values("pk")
    return collections.annotate(count=Count("collected") - Count("collected", filter=Q(collected__in=hidden)))


@transaction.atomic
def collection_named(reader_id: int, name: str) -> Collection:
    """The reader's collection of that name, whatever its case. It is made if need be. Raises ValidationError."""
    name = _checked(name)
    lock_list(reader_id)
    own = collections_of(reader_id)
    if same := _namesake(name, own):
        return same
    if len(own) >= MAX_COLLECTIONS:
        raise ValidationError(f"You may have {MAX_COLLECTIONS} collections. Delete one first.")
    return Collection.objects.create(subscriber_id=reader_id, name=name)


@transaction.atomic
def rename(collection: Collection, name: str) -> None:
    """Raises ValidationError."""
    name = _checked(name)
    lock_list(collection.subscriber_id)
    if same := _namesake(name, (one for one in collections_of(collection.subscriber_id) if one != collection)):
        raise ValidationError(f"You have a collection called “{same.name}” already.")
    Collection.objects.filter(pk=collection.pk).update(name=name)
    collection.name = name


@transaction.atomic
def collect(
    reader_id: int, papers: Sequence[AnyPaper], collection_ids: Iterable[int], new_name: str = ""
) -> list[Collection]:
    """Put all the papers in all the collections, or do nothing. Returns those collections. Raises ValidationError."""
    require_few(papers)
    lock_list(reader_id)
    wanted = set(collection_ids)
    if new_name.strip():
        wanted.add(collection_named(reader_id, new_name).pk)
    collections = [one for one in collections_of(reader_id) if one.pk in wanted]
    if len(collections) < len(wanted):
        raise ValidationError("One of those collections has been deleted. Choose again.")
    saves = [file_paper(reader_id, paper) for paper in papers] if collections else []
    places = [Collected(collection=collection, saved=saved) for collection in collections for saved in saves]
    Collected.objects.bulk_create(places, ignore_conflicts=True)
    return collections


@transaction.atomic
def take_out(collection: Collection, papers: Sequence[AnyPaper]) -> int:
    """Take the papers out of the collection, and return how many were in it. They stay saved."""
    require_few(papers)
    rows = (collection.collected.filter(saved__in=saved_rows(collection.subscriber_id, paper)) for paper in papers)
    return sum(places.delete()[0] for places in rows)


@transaction.atomic
def choose_collections(
    reader_id: int, paper: AnyPaper, wanted: Sequence[int], since: Sequence[int], new_name: str = ""
) -> None:
    """Apply a form's ticks. `since` are those it began with: changes made elsewhere stay. Raises ValidationError."""
    lock_list(reader_id)
    places = Collected.objects.filter(saved__in=saved_rows(reader_id, paper))
    chosen = merged(list(places.values_list("collection", flat=True)), list(since), list(wanted))
    places.exclude(collection__in=chosen).delete()
    collect(reader_id, [paper], chosen, new_name)


def require_few(papers: Sequence[object]) -> None:
    if len(papers) > MAX_AT_ONCE:
        raise ValidationError(f"You may tick {MAX_AT_ONCE} papers at once, and those are {len(papers):,}.")


def _checked(name: str) -> str:
    name = plain_line(name)
    # A name of only invisible characters could not be clicked.
    if not any(sign.isprintable() for sign in name.replace(" ", "")):
        raise ValidationError("Give the collection a name.")
    if len(name) > MAX_COLLECTION_NAME:
        raise ValidationError(f"A collection's name may have {MAX_COLLECTION_NAME} characters, and has {len(name):,}.")
    return name


def _namesake(name: str, collections: Iterable[Collection]) -> Collection | None:
    # Not by the database, since SQLite knows the case of ASCII alone.
    return next((one for one in collections if one.name.casefold() == name.casefold()), None)
