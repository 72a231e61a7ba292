from datetime import date
from typing import NamedTuple

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Topic
from digest.ranking.documents import Document
from digest.sources import pubmed_records
from digest.sources.identifiers import MAX_ID, address_of, parse_arxiv_id
from digest.sources.records import MAX_NAME
from digest.sources.remarks import is_front_matter, is_news_item

# What `Paper.document` reads.
DOCUMENT_FIELDS = ("title", "abstract", "categories", "authors", "family_names")
# The `listed_on` of a paper that was only fetched for a reader. It lies before every window, listing and pool.
NEVER_LISTED = date.min
# Not a range, which a database might walk its index by in place of a query's own narrower one.
LISTED = ~Q(listed_on=NEVER_LISTED)
WITH_CODE = ~Q(code_url="")


class Figure(NamedTuple):
    """A paper's first figure, as cards show it. Only one whose licence allows that is stored."""

    # Its `FigureImage`, and the size of that in pixels.
    name: str
    width: int
    height: int
    # As plain text, without "Figure 1:".
    caption: str
    # Such as "CC BY 4.0".
    licence: str
    licence_url: str


class Embedded(models.Model):
    """A text with its vector: float16 values, and the name of the model that made them."""

    title = models.TextField()
    abstract = models.TextField(blank=True)
    categories = models.JSONField(default=list, blank=True)
    vector = models.BinaryField(default=b"")
    vector_model = models.CharField(max_length=500, blank=True, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title

    @property
    def document(self) -> Document:
        return Document(self.title, self.abstract, self.categories)

    def copy_from(self, other: "Embedded") -> None:
        self.title = other.title
        self.abstract = other.abstract
        self.categories = other.categories
        self.vector = other.vector
        self.vector_model = other.vector_model


class Paper(Embedded):
    class Standing(models.IntegerChoices):
        PREPRINT = 0
        ACCEPTED = 1
        PUBLISHED = 2
        RETRACTED = 3

    key = models.CharField("id", max_length=MAX_ID, unique=True, help_text="An arXiv id has no version here.")
    # Empty where the source wrote no TeX. Null for a paper that a release without this field read; see mending.py.
    tex_title = models.TextField(null=True, editable=False)  # noqa: DJ001
    source = models.CharField(max_length=20, blank=True, help_text="The one whose wording it has.")
    link = models.URLField(max_length=500, blank=True, help_text="Its page, as a feed gave it.")
    standing = models.PositiveSmallIntegerField(choices=Standing, default=Standing.PREPRINT)
    venue = models.CharField(max_length=MAX_NAME, blank=True, help_text="Its journal, conference or preprint server.")
    doi = models.CharField("DOI", max_length=MAX_ID, blank=True, help_text="Of the published version.")
    # Null where no source gave them: an Imprint's fields, and a record's family names.
    imprint = models.JSONField(null=True, editable=False)
    family_names = models.JSONField(null=True, editable=False)
    # What the journal's own record says, for a paper that has its preprint's wording. Null for any other.
    published_title = models.TextField(null=True, editable=False)  # noqa: DJ001
    published_title_hash = models.BigIntegerField(null=True, editable=False)
    published_authors = models.JSONField(null=True, editable=False)
    is_withdrawn = models.BooleanField("withdrawn", default=False)
    stored_at = models.DateTimeField(default=timezone.now)
    looked_up_at = models.DateTimeField(null=True, editable=False)
    authors = models.JSONField(default=list, blank=True)
    version = models.PositiveSmallIntegerField(default=0, help_text="The preprint server's; 0 if not seen on one.")
    published = models.DateField()
    listed_on = models.DateField(help_text="The day it was news: announced, or first featured on Hugging Face.")
    revised_at = models.DateTimeField(default=timezone.now, help_text="When anything but its counts last changed.")
    is_sample = models.BooleanField("fictional sample", default=False)
    title_hash = models.BigIntegerField(default=0, db_index=True, editable=False)
    # Rises with each batch that is embedded, so that a process can load just the vectors it lacks.
    vector_batch = models.PositiveIntegerField(default=0, db_index=True, editable=False)

    featured_on = models.DateField(null=True, blank=True)
    upvotes = models.PositiveIntegerField(default=0)
    comments = models.PositiveIntegerField(default=0)
    stars = models.PositiveIntegerField(default=0)
    # These three are null for most papers. digest/trends keeps them.
    admirers = models.PositiveIntegerField(null=True, editable=False, help_text="Readers who liked or saved it.")
    citations = models.PositiveIntegerField(null=True, editable=False)
    renown = models.FloatField(null=True, editable=False, help_text="Its rank by either, in its field and month.")
    code_url = models.URLField(max_length=500, blank=True)
    project_url = models.URLField(max_length=500, blank=True)
    organisation = models.CharField(max_length=MAX_NAME, blank=True)
    # A Figure's fields, or null.
    figure_details = models.JSONField(null=True, editable=False)

    class Meta:
        indexes = [
            # It holds all that a listing sorts and filters by.
            models.Index(fields=["listed_on", "published", "id", "upvotes"], name="papers_for_listings"),
            models.Index(fields=["vector_model", "listed_on"]),
            models.Index(fields=["listed_on", "renown"], condition=Q(renown__isnull=False), name="papers_with_renown"),
            models.Index(
                fields=["published_title_hash"],
                condition=Q(published_title_hash__isnull=False),
                name="papers_by_published_title",
            ),
            models.Index(fields=["id", "code_url"], condition=WITH_CODE, name="papers_with_code"),
        ]

    @property
    def document(self) -> Document:
        return Document(self.title, self.abstract, self.categories, self.authors, self.family_names or ())

    @property
    def figure(self) -> Figure | None:
        return Figure(**self.figure_details) if self.figure_details else None

    @property
    def is_listed(self) -> bool:
        return self.listed_on != NEVER_LISTED

    @property
    def shown_day(self) -> date:
        return self.listed_on if self.is_listed else self.published

    @property
    def url(self) -> str:
        return address_of(self.key) or self.link

    @property
    def is_retracted(self) -> bool:
        return self.is_withdrawn and self.standing == self.Standing.RETRACTED

    @property
    def marked_title(self) -> str:
        if not self.is_withdrawn:
            return self.title
        return f"[{'Retracted' if self.is_retracted else 'Withdrawn'}] {self.title}"

    @property
    def is_retitled(self) -> bool:
        """Whether its journal published it under another title than the preprint's, which it has here."""
        return self.published_title_hash not in (None, self.title_hash)

    @property
    def is_from_pubmed(self) -> bool:
        """Whether its wording is PubMed's."""
        return self.source == pubmed_records.NAME

    @property
    def is_front_matter(self) -> bool:
        """PubMed says itself what is a notice, and those are not stored, so its articles are not judged by title."""
        if self.is_from_pubmed and self.abstract:
            return is_news_item(self.key)
        return is_front_matter(self.title, self.key)

    @property
    def discussion_url(self) -> str:
        return f"https://huggingface.co/papers/{self.key}" if self.featured_on and parse_arxiv_id(self.key) else ""

    @property
    def links(self) -> list[tuple[str, str]]:
        """The label and address of each place that has this paper or its code."""
        links = {
            "Paper": self.url,
            "PDF": f"https://arxiv.org/pdf/{self.key}" if parse_arxiv_id(self.key) else "",
            "Published version": address_of(self.doi) if self.doi != self.key else "",
            "Code": self.code_url,
        }
        return [(label, address) for label, address in links.items() if address]


class FigureImage(models.Model):
    """The small copy of a paper's figure. It has a table of its own, so that loading papers does not load it."""

    paper = models.OneToOneField(Paper, primary_key=True, on_delete=models.CASCADE, related_name="+")
    # A hash of the content, with the format's ending. It is the last part of the image's address.
    name = models.CharField(max_length=40, db_index=True)
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.name


class Alias(models.Model):
    """Another key of a paper: a DOI, a page's address, or the key that it had before."""

    key = models.CharField(max_length=MAX_ID, primary_key=True)
    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return self.key


class Development(models.Model):
    """Something that became of a paper after we had stored it."""

    class Kind(models.TextChoices):
        WITHDRAWN = "withdrawn"
        PUBLISHED = "published"
        CODE = "code"

    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="developments", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    noticed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "kind"], name="one_development_a_kind")]

    def __str__(self) -> str:
        return self.kind


class Mark(models.Model):
    """The operator's pin on a paper, or their wish to have it off the site."""

    class Kind(models.TextChoices):
        PINNED = "pinned"
        HIDDEN = "hidden"

    paper = models.OneToOneField(Paper, primary_key=True, on_delete=models.CASCADE, related_name="mark")
    kind = models.CharField(max_length=10, choices=Kind)
    since = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.kind


class Filing(models.Model):
    """A paper in a topic's listing."""

    topic = models.ForeignKey(Topic, on_delete=models.CASCADE, related_name="+", db_index=False)
    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="filings")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "paper"], name="one_filing_a_topic")]

    def __str__(self) -> str:
        return f"filing {self.pk}"


class FilingProgress(models.Model):
    """How far the stored papers have been filed under a topic's present rule, from the newest down."""

    topic = models.OneToOneField(Topic, primary_key=True, on_delete=models.CASCADE, related_name="+")
    rule = models.TextField()
    # The highest id still to be filed; 0 when none is.
    next_paper = models.BigIntegerField()

    def __str__(self) -> str:
        return self.rule


class Popularity(models.Model):
    """A paper's counts as last seen on one day. Growth cannot be fetched later, so it is kept as it happens."""

    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="history")
    day = models.DateField()
    upvotes = models.PositiveIntegerField()
    comments = models.PositiveIntegerField()
    stars = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "day"], name="one_popularity_a_day")]

    def __str__(self) -> str:
        return f"{self.upvotes} upvotes on {self.day}"


class JournalFeed(models.Model):
    name = models.CharField(max_length=80, unique=True, help_text="Such as the journal's.")
    url = models.CharField("address", max_length=2_000, unique=True)
    categories = models.CharField(
        max_length=200,
        blank=True,
        help_text="Given to its papers, so that topics list them and readers can mute them. Such as: q-bio.NC",
    )
    is_on = models.BooleanField("fetched", default=True)

    def __str__(self) -> str:
        return self.name

    @property
    def source_name(self) -> str:
        return f"feed-{self.pk}"


class FeedItem(models.Model):
    """The record that a journal's feed has listed a paper."""

    feed = models.ForeignKey(JournalFeed, on_delete=models.CASCADE, related_name="+", db_index=False)
    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="feed_items")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "paper"], name="one_item_a_feed")]

    def __str__(self) -> str:
        return f"feed item {self.pk}"


class SourceState(models.Model):
    name = models.CharField(max_length=40, primary_key=True)
    checkpoint = models.JSONField(default=dict, blank=True)
    next_fetch_at = models.DateTimeField(default=timezone.now)
    fetching_since = models.DateTimeField(null=True, blank=True)
    succeeded_at = models.DateTimeField(null=True, blank=True)
    newest_day = models.DateField(null=True, blank=True, help_text="The last day for which it listed papers.")
    error = models.TextField(blank=True, help_text="Why the last fetch failed; empty if it did not.")

    class Meta:
        verbose_name = "source"

    def __str__(self) -> str:
        return self.name


class FetchProblem(models.Model):
    source = models.CharField(max_length=40)
    message = models.CharField(max_length=500)
    seen_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "message"], name="one_row_a_problem")]

    def __str__(self) -> str:
        return self.message


class Turn(models.Model):
    """When a rate-limited host was last asked, by any process."""

    host = models.CharField(max_length=40, primary_key=True)
    taken_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.host


class EncoderState(models.Model):
    """How loading the model went for the last process that tried."""

    model = models.CharField(max_length=500, primary_key=True)
    device = models.CharField(max_length=40, blank=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.model


class FittedSpace(models.Model):
    """What the ranker learned from the catalogue, as NumPy arrays, shared by all workers."""

    # Changes when the catalogue, the model or the method does.
    fingerprint = models.CharField(max_length=100)
    arrays = models.BinaryField()
    vocabulary = models.TextField(default="", help_text="How the catalogue spells things, as JSON.")

    def __str__(self) -> str:
        return self.fingerprint
