"""The migrations of these tables are in digest/editions."""

from typing import Any

from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from digest.papers.models import Embedded, Paper
from digest.ranking.documents import Document


class Vote(Embedded):
    """A reader's like or dislike. It has its own text and vector, so it needs nothing from the catalogue."""

    # The table, its indexes and `subscriber.labels` keep the names that they were released with.
    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="labels")
    paper = models.ForeignKey(Paper, null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    liked = models.BooleanField()
    is_imported = models.BooleanField(default=False, help_text="From an uploaded library, not a button.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        app_label = "editions"
        db_table = "editions_label"
        constraints = [models.UniqueConstraint(fields=["subscriber", "paper"], name="one_label_a_paper")]
        # The dashboard counts votes from this alone, since a row holds a whole abstract.
        indexes = [models.Index(fields=["created_at", "is_imported", "liked", "paper"], name="labels_by_day")]

    @property
    def item(self) -> Any:
        """The first entry of an upload that lists it; None if none does."""
        return min(self.items.all(), key=lambda item: item.pk, default=None)


class Follow(Embedded):
    """An author a reader follows. Its text and authors are of the paper they were followed from."""

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="follows")
    name = models.CharField(max_length=500)
    paper = models.ForeignKey(Paper, null=True, on_delete=models.SET_NULL, related_name="+")
    authors = models.JSONField(default=list)

    class Meta:
        app_label = "editions"

    def __str__(self) -> str:
        return self.name


class Phrase(Embedded):
    """The vector of a topic or a typed interest, made once for all the readers who share it."""

    fingerprint = models.CharField(max_length=64, unique=True)
    read_as = models.TextField(blank=True, default="", help_text="What was embedded, if not the words as typed.")

    class Meta:
        app_label = "editions"

    @property
    def document(self) -> Document:
        return Document(self.read_as or self.title, self.abstract)
