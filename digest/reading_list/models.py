import re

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
    # An imported paper that is saved only to hold a note or a collection. It is neither read nor to read.
    is_unmarked = models.BooleanField(default=False)

    class Meta:
        verbose_name = "saved paper"
        constraints = [models.UniqueConstraint(fields=["subscriber", "paper"], name="one_save_a_paper")]

    def __str__(self) -> str:
        return f"saved paper {self.pk}"

    def absorb(self, double: "Saved") -> None:
        """Take over the note, the mark and the collections of another row for the same paper, and delete that."""
        own_lines = self.note.splitlines()
        self.note = "\n".join([*own_lines, *(line for line in double.note.splitlines() if line not in own_lines)])
        self.is_read = self.is_read or double.is_read
        self.is_unmarked = self.is_unmarked and double.is_unmarked
        self.save(update_fields=["note", "is_read", "is_unmarked"])
        double.collected.exclude(collection__in=self.collected.values("collection")).update(saved=self)
        double.delete()

    @classmethod
    def before_folding(cls, kept: Paper, double: Paper) -> None:
        """Two papers have proved to be one. A reader who saved both loses nothing of either."""
        of_double = cls.objects.filter(paper=double)
        for saved in cls.objects.filter(paper=kept, subscriber__in=of_double.values("subscriber")):
            saved.absorb(of_double.get(subscriber=saved.subscriber_id))


class Copy(Embedded):
    """What is known of a saved paper that the catalogue lacks. It outlasts the upload that brought the paper."""

    saved = models.OneToOneField(Saved, on_delete=models.CASCADE, related_name="copy")
    vote = models.OneToOneField(Vote, null=True, on_delete=models.SET_NULL, related_name="+")
    authors = models.JSONField(default=list)
    year = models.PositiveSmallIntegerField(null=True)
    venue = models.CharField(max_length=MAX_NAME, blank=True)
    key = models.CharField(max_length=MAX_ID, blank=True)
    # By these, and by the key, it finds the like that replaces its own and its paper in the catalogue.
    title_hash = models.BigIntegerField(default=0, db_index=True)
    zotero_key = models.CharField(max_length=20, blank=True)


class Collection(models.Model):
    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="collections")
    name = models.CharField(max_length=MAX_COLLECTION_NAME)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"collection {self.pk}"

    @property
    def place_by_name(self) -> str:
        """What collections are sorted by, so that "Chapter 2" comes before "Chapter 10"."""
        return re.sub("[0-9]+", lambda number: number[0].zfill(MAX_COLLECTION_NAME), self.name.casefold())


class Collected(models.Model):
    """A saved paper's place in a collection."""

    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="collected", db_index=False)
    saved = models.ForeignKey(Saved, on_delete=models.CASCADE, related_name="collected")
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "saved"], name="once_in_a_collection")]

    def __str__(self) -> str:
        return f"collected paper {self.pk}"


class EntryWords(models.Model):
    """The folded words that an entry of a long list is searched by. Each column is words with spaces around them."""

    title = models.TextField()
    abstract = models.TextField()
    # Of the authors, the venue, the year, the id and the note.
    rest = models.TextField()
    # Of the categories and the authors' names.
    keys = models.TextField()
    # The authors as printed, and the family names that the source gave.
    names = models.JSONField()
    cut_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class VoteWords(EntryWords):
    vote = models.OneToOneField(Vote, primary_key=True, on_delete=models.CASCADE, related_name="words")

    def __str__(self) -> str:
        return f"words of vote {self.pk}"


class SavedWords(EntryWords):
    saved = models.OneToOneField(Saved, primary_key=True, on_delete=models.CASCADE, related_name="words")
    # The words count only while the saved row has this note.
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"words of saved paper {self.pk}"
