from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from digest.feedback.models import Phrase
from digest.papers.models import Paper


class Asked(models.Model):
    """One question about a paper. It waits until `asked_at` is set, and does not say for whom it is asked."""

    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="+", db_index=False)
    model_name = models.CharField(max_length=200)
    # When the first digest that could use the answer is due.
    needed_at = models.DateTimeField()
    # When a plan last had it. One that waits and is in no plan any more is dropped.
    planned_at = models.DateTimeField(default=timezone.now)
    asked_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        abstract = True


class Judgement(Asked):
    """A paper's grade for one typed subject."""

    # It holds the reader's words, so the grade goes when they do.
    phrase = models.ForeignKey(Phrase, on_delete=models.CASCADE, related_name="+")
    # The same for all who typed those words, in any letter case.
    subject_key = models.CharField(max_length=64, db_index=True)
    # None too if the answer was no grade.
    grade = models.PositiveSmallIntegerField(null=True)
    # The model has since answered known questions rightly. Until then, the grade does not count.
    is_checked = models.BooleanField(default=False, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "subject_key", "model_name"], name="one_judgement")]

    def __str__(self) -> str:
        return f"judgement {self.pk}"


class MachineLine(Asked):
    """A sentence on a paper, in one language."""

    language = models.CharField(max_length=10)
    # Empty too if the answer could not be used.
    text = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "language", "model_name"], name="one_machine_line")]

    def __str__(self) -> str:
        return f"machine line {self.pk}"


class Plan(models.Model):
    """When the questions for a reader's next digest were last worked out, and for which language."""

    subscriber = models.OneToOneField(Subscriber, primary_key=True, on_delete=models.CASCADE, related_name="+")
    made_at = models.DateTimeField()
    language = models.CharField(max_length=10, blank=True)

    def __str__(self) -> str:
        return f"plan for subscriber {self.pk}"


class Trial(models.Model):
    """How one set-up of a model did on the labelled interests."""

    set_up = models.CharField(max_length=64, primary_key=True)
    tried_at = models.DateTimeField()
    has_won = models.BooleanField()
    account = models.TextField()
    # Questions that it answered rightly, each as an interest, a title, an abstract and the grade.
    known_answers = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"trial at {self.tried_at}"
