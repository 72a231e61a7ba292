from django.db import models
from django.utils import timezone

NOTE_LENGTH = 2_000


class Note(models.Model):
    """The editor's words, in plain text. Each reader gets them once, in their next digest before it ends."""

    text = models.TextField(max_length=NOTE_LENGTH)
    ends_at = models.DateTimeField()
    is_withdrawn = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text


class Hold(models.Model):
    """The record that digests are waiting for stale sources.

    This one row exists from when a digest first waited until the sources are fresh again.
    """

    since = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"hold since {self.since}"


class Claim(models.Model):
    """A range of reader ids that one worker has taken.

    The worker that holds this seat's lock is composing for the due readers in this range of ids.
    """

    seat = models.PositiveSmallIntegerField(primary_key=True)
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.first_id} to {self.last_id}"
