from django.conf import settings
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


class Pulse(models.Model):
    """When some process last showed that it does this job."""

    job = models.CharField(max_length=20, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.job


class Day(models.Model):
    """One day's figures, in UTC. They outlast the rows that they were counted from."""

    day = models.DateField(primary_key=True)
    figures = models.JSONField()
    counted_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.day)


class ListUpload(models.Model):
    """A subscriber list between its preview and its import."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    content = models.BinaryField()
    confirmed = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"list {self.pk}"
