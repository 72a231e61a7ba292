"""The migrations of these tables are in digest/dashboard."""

from django.db import models
from django.utils import timezone


class Alert(models.Model):
    """A problem that has been seen, for as long as it lasts."""

    key = models.CharField(max_length=80, primary_key=True)
    since = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField(null=True)
    is_mailed = models.BooleanField(default=False)

    class Meta:
        app_label = "dashboard"

    def __str__(self) -> str:
        return self.key


class Heartbeat(models.Model):
    """When some process last showed that it does this job."""

    job = models.CharField(max_length=20, primary_key=True)
    seen_at = models.DateTimeField()

    class Meta:
        app_label = "dashboard"
        db_table = "dashboard_pulse"

    def __str__(self) -> str:
        return self.job


class StuckJob(models.Model):
    """A turn that has taken longer than its job allows. Its process renews the row for as long as the turn lasts."""

    name = models.CharField(max_length=40, primary_key=True)
    queue = models.CharField(max_length=10)
    since = models.DateTimeField()
    seen_at = models.DateTimeField()

    class Meta:
        app_label = "dashboard"

    def __str__(self) -> str:
        return self.name


class Day(models.Model):
    """One day's figures, in UTC. They outlast the rows that they were counted from."""

    day = models.DateField(primary_key=True)
    figures = models.JSONField()
    counted_at = models.DateTimeField()

    class Meta:
        app_label = "dashboard"

    def __str__(self) -> str:
        return str(self.day)
