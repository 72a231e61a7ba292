"""Deleting a collection, which may be a row of the reader's list."""

from django.db import transaction

from digest.following.editing import remove_row
from digest.reading_list.models import Collection


@transaction.atomic
def delete_collection(collection: Collection) -> None:
    """Its papers stay saved, with their notes. The row that follows it goes, as if the reader had removed that."""
    for row in collection.rows.all():
        remove_row(row)
    Collection.objects.filter(pk=collection.pk).delete()
