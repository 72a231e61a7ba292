"""The migrations of these tables are in digest/membership."""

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


class Setback(models.Model):
    """The record that some work raised an error for this item, which is left out until `retry_at`."""

    work = models.CharField(max_length=40)
    # The id of a row, such as a reader or a paper; 0 where the work failed as a whole.
    item = models.BigIntegerField()
    error = models.TextField()
    is_of_a_service = models.BooleanField(default=False)
    # In a row.
    failures = models.PositiveIntegerField(default=1)
    retry_at = models.DateTimeField()

    class Meta:
        app_label = "membership"
        constraints = [models.UniqueConstraint(fields=["work", "item"], name="one_setback_an_item")]

    def __str__(self) -> str:
        return f"{self.work} {self.item}"


class KeyPrint(models.Model):
    """The one row that tells whether the signing key is still the one that signed the links in sent mail."""

    keyed_hash = models.CharField(max_length=64)

    class Meta:
        app_label = "membership"

    def __str__(self) -> str:
        return self.keyed_hash
