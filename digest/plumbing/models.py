"""The migrations of this table are in digest/membership."""

from django.db import models


class Tally(models.Model):
    """How much of a quota someone has used in the present period."""

    key = models.CharField(max_length=64, primary_key=True)
    name = models.CharField(max_length=40)
    count = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)

    class Meta:
        app_label = "membership"

    def __str__(self) -> str:
        return self.name
