from django.db import models
from django.utils import timezone


class Alert(models.Model):
    """A problem that has been seen, for as long as it lasts."""

    key = models.CharField(max_length=80, primary_key=True)
    since = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField(null=True)
    is_mailed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.key
