"""News of a reader's votes, for the rooms that are built on them."""

from django.dispatch import Signal

# With `reader_id` and `paper`, inside the vote's transaction.
vote_recorded = Signal()
# With `reader_id` and an upload's `items`, which have just been given their likes.
likes_imported = Signal()
