from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from digest.papers.models import Paper


class Saved(models.Model):
    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="saved", db_index=False)
    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)
    is_read = models.BooleanField(default=False)
    note = models.TextField(blank=True)

    class Meta:
        verbose_name = "saved paper"
        constraints = [models.UniqueConstraint(fields=["subscriber", "paper"], name="one_save_a_paper")]

    def __str__(self) -> str:
        return f"saved paper {self.pk}"
