from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.papers.models import Embedded, Paper
from digest.sources.identifiers import MAX_ID
from digest.sources.records import MAX_NAME

MAX_COLLECTION_NAME = 80


class Saved(models.Model):
    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="saved", db_index=False)
    # Null for an imported paper that the catalogue lacks, which has a `copy` instead.
    paper = models.ForeignKey(Paper, null=True, on_delete=models.CASCADE, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)
    is_read = models.BooleanField(default=False)
    note = models.TextField(blank=True)

    class Meta:
        verbose_name = "saved paper"
        constraints = [models.UniqueConstraint(fields=["subscriber", "paper"], name="one_save_a_paper")]

    def __str__(self) -> str:
        return f"saved paper {self.pk}"


class Copy(Embedded):
    """What is known of a saved paper that the catalogue lacks. It outlasts the upload that brought the paper."""

    saved = models.OneToOneField(Saved, on_delete=models.CASCADE, related_name="copy")
    vote = models.OneToOneField(Vote, null=True, on_delete=models.SET_NULL, related_name="+")
    authors = models.JSONField(default=list)
    year = models.PositiveSmallIntegerField(null=True)
    venue = models.CharField(max_length=MAX_NAME, blank=True)
    key = models.CharField(max_length=MAX_ID, blank=True)


class Collection(models.Model):
    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="collections")
    name = models.CharField(max_length=MAX_COLLECTION_NAME)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"collection {self.pk}"


class Collected(models.Model):
    """A saved paper's place in a collection."""

    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="collected", db_index=False)
    saved = models.ForeignKey(Saved, on_delete=models.CASCADE, related_name="collected")
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "saved"], name="once_in_a_collection")]

    def __str__(self) -> str:
        return f"collected paper {self.pk}"
