from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from digest.outbox.models import Delivery
from digest.papers.models import Paper
from digest.papers.text import shorten

NAME_LENGTH = 60


class Watch(models.Model):
    class Kind(models.TextChoices):
        INTEREST = "interest", "A subject"
        SEARCH = "search", "Exact words"
        AUTHOR = "author", "An author"
        DRAFT = "draft", "The abstract of my draft"
        CITING = "citing", "Citations of my paper"

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="watches")
    kind = models.CharField(max_length=10, choices=Kind)
    # A draft is private: only its own reader's pages and export may show this.
    text = models.TextField()
    is_same_day = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # Papers up to this id have been compared with it.
    checked_to = models.BigIntegerField(default=0)
    # A draft's two vectors, as float32 values. A subject's is stored as a phrase.
    vectors = models.BinaryField(default=b"")
    # The model that it was last checked with, and so has its vectors from.
    vector_model = models.CharField(max_length=500, blank=True)
    # Only for citations, which are asked for.
    next_ask_at = models.DateTimeField(default=timezone.now)
    # Which of the reader's drafts it is.
    number = models.PositiveSmallIntegerField(default=1)

    class Meta:
        verbose_name_plural = "watches"

    def __str__(self) -> str:
        return f"watch {self.pk}"

    @property
    def name(self) -> str:
        """For mail and for anything that staff can see, so it holds no word of a draft."""
        text = shorten(self.text, NAME_LENGTH)
        if self.kind == Watch.Kind.DRAFT:
            return "Close to your draft" + (f" no. {self.number}" if self.number > 1 else "")
        if self.kind == Watch.Kind.AUTHOR:
            return f"By {text}"
        return f"Citing {text}" if self.kind == Watch.Kind.CITING else f"Watching: {text}"


class Catch(models.Model):
    """A new paper that a watch matched. It waits until it has gone out in a digest or in a same-day mail."""

    watch = models.ForeignKey(Watch, on_delete=models.CASCADE, related_name="catches", db_index=False)
    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="+")
    caught_at = models.DateTimeField(default=timezone.now, db_index=True)
    # For a draft, the paper's sentence that is closest to it.
    sentence = models.TextField(blank=True)
    alert = models.ForeignKey(Delivery, null=True, on_delete=models.SET_NULL, related_name="catches")

    class Meta:
        verbose_name_plural = "catches"
        constraints = [models.UniqueConstraint(fields=["watch", "paper"], name="one_catch_a_paper")]

    def __str__(self) -> str:
        return f"catch {self.pk}"
