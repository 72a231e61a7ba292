"""The migrations of these tables are in digest/editions, and those of `Followed` in digest/watches."""

import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from django.db import models
from django.utils import timezone

from accounts.models import Subscriber, Topic
from digest.papers.models import Embedded, Paper
from digest.papers.text import shorten
from digest.ranking.documents import Document

if TYPE_CHECKING:
    from digest.papers.pubmed_trial import QueryTrial

HEADING_LENGTH = 60
# The text of the row for citations of all the reader's own papers. Any other such row has one paper's key.
OWN_PAPERS = "your papers"
QUERY_LABEL_LENGTH = 120
_HEADINGS = {"draft": "Close to", "author": "By", "citing": "Citing", "pubmed": "From PubMed:"}


def subject_key(text: str) -> str:
    return f"subject-{hashlib.sha256(text.casefold().encode()).hexdigest()[:16]}"


def topic_key(topic_id: int | None) -> str:
    return f"topic-{topic_id}"


def collection_heading(name: str) -> str:
    return f"More like “{name}”"


class Vote(Embedded):
    """A reader's like or dislike. It has its own text and vector, so it needs nothing from the catalogue."""

    # The table, its indexes and `subscriber.labels` keep the names that they were released with.
    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="labels")
    paper = models.ForeignKey(Paper, null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    liked = models.BooleanField()
    is_imported = models.BooleanField(default=False, help_text="From an uploaded library, not a button.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        app_label = "editions"
        db_table = "editions_label"
        constraints = [models.UniqueConstraint(fields=["subscriber", "paper"], name="one_label_a_paper")]
        # The dashboard counts votes, and a reader's list is sorted, from these alone. A row holds a whole abstract.
        indexes = [
            models.Index(fields=["created_at", "is_imported", "liked", "paper"], name="labels_by_day"),
            models.Index(fields=["subscriber", "created_at", "is_imported", "liked", "paper"], name="labels_by_reader"),
        ]

    @property
    def item(self) -> Any:
        """The first entry of an upload that lists this vote's paper; None if none does."""
        return min(self.items.all(), key=lambda item: item.pk, default=None)


class Followed(models.Model):
    """A row of a reader's list, "Following". `followed_list.py` says which rows are stored."""

    class Kind(models.TextChoices):
        INTEREST = "interest", "A subject"
        TOPIC = "topic", "A topic"
        SEARCH = "search", "Exact words"
        AUTHOR = "author", "An author"
        DRAFT = "draft", "The abstract of my draft"
        CITING = "citing", "Citations of my paper"
        PUBMED = "pubmed", "A PubMed query"
        COLLECTION = "collection", "A collection"

    class Amount(models.TextChoices):
        BEST = "best", "The best few"
        EVERY = "every", "Every match"
        SAME_DAY = "same_day", "Every match, the same day"

    KINDS_WITH_COLUMNS = Kind.INTEREST, Kind.TOPIC
    # An outside service is asked for their papers, and the matcher is not.
    KINDS_ASKED_FOR = Kind.CITING, Kind.PUBMED

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="followed")
    kind = models.CharField(max_length=10, choices=Kind)
    # A draft is private: only its own reader's pages and export may show this.
    text = models.TextField()
    topic = models.ForeignKey(Topic, null=True, on_delete=models.CASCADE, related_name="+")
    # A row that asks for every match is called a watch.
    is_every = models.BooleanField(default=True)
    is_same_day = models.BooleanField(default=False)
    without = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    # Papers up to this id have been compared with a watch.
    checked_to = models.BigIntegerField(default=0)
    # A draft's two vectors, as float32 values. A subject's is stored as a phrase.
    vectors = models.BinaryField(default=b"")
    # The model that it was last checked with, and so has its vectors from.
    vector_model = models.CharField(max_length=500, blank=True)
    # Only for the kinds that are asked for.
    next_ask_at = models.DateTimeField(default=timezone.now)
    # Which of the reader's drafts it is, or which of their PubMed queries that begin alike.
    number = models.PositiveSmallIntegerField(default=1)
    # The paper that an author was chosen by, and the co-authors and categories that tell them from their namesakes.
    paper = models.ForeignKey(Paper, null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    title = models.TextField(blank=True, default="")
    authors = models.JSONField(default=list)
    categories = models.JSONField(default=list)
    collection = models.ForeignKey(
        "reading_list.Collection", models.CASCADE, null=True, blank=True, related_name="rows"
    )
    # It tells whether the collection has gained or lost papers since the row took note of them.
    collection_state = models.BigIntegerField(default=0)

    # Whether the subscriber's interests or topics hold it too.
    is_in_column = False
    # What PubMed has just said of a query that is not saved yet.
    trial: "QueryTrial | None" = None

    class Meta:
        app_label = "watches"
        db_table = "watches_watch"

    def __str__(self) -> str:
        return f"followed row {self.pk}"

    @property
    def amount(self) -> "Followed.Amount":
        return self.Amount.SAME_DAY if self.is_same_day else self.Amount.EVERY if self.is_every else self.Amount.BEST

    @amount.setter
    def amount(self, amount: "Followed.Amount") -> None:
        self.is_every = amount != self.Amount.BEST
        self.is_same_day = amount == self.Amount.SAME_DAY

    @property
    def is_asked_for(self) -> bool:
        return self.kind in self.KINDS_ASKED_FOR

    @property
    def is_ranked(self) -> bool:
        """Whether the row's matches compete for the digest's places."""
        return not self.is_asked_for and (self.is_in_column or not self.is_every)

    @property
    def is_judged(self) -> bool:
        """Whether a language model may grade its papers. A watch's are caught as they arrive, which leaves no time."""
        return self.kind == self.Kind.INTEREST and not self.is_every

    @property
    def key(self) -> str:
        """What pages and the API know the row by.

        A subject's or a topic's key is the same whether it is stored or not.
        """
        if self.kind == self.Kind.INTEREST:
            return subject_key(self.text)
        return topic_key(self.topic_id) if self.kind == self.Kind.TOPIC else f"{self.kind}-{self.pk or 0}"

    @property
    def label(self) -> str:
        """The row's name in mail and in anything that staff can see, so it holds no word of a draft."""
        if self.kind == self.Kind.DRAFT:
            return "your draft" + (f" no. {self.number}" if self.number > 1 else "")
        if self.kind == self.Kind.PUBMED:
            return self._query_label(QUERY_LABEL_LENGTH)
        if self.collection:
            return self.collection.name
        return self.topic.name if self.topic else self.text

    def _query_label(self, length: int) -> str:
        return shorten(self.text, length) + (f" (no. {self.number})" if self.number > 1 else "")

    def number_among(self, rows: Iterable["Followed"]) -> int:
        """The number that tells this row from the reader's others. A query needs one only if its heading is theirs."""
        alike = [one for one in rows if one.kind == self.kind and not (self.pk and one.pk == self.pk)]
        if self.kind == self.Kind.PUBMED:
            alike = [one for one in alike if shorten(one.text, HEADING_LENGTH) == shorten(self.text, HEADING_LENGTH)]
        return 1 + max((one.number for one in alike), default=0)

    @property
    def shown_name(self) -> str:
        """The row's name in the reader's list."""
        if self.kind == self.Kind.COLLECTION:
            return collection_heading(self.label)
        return {"draft": f"Close to {self.label}", "citing": f"Citing {self.label}"}.get(self.kind, self.label)

    @property
    def heading(self) -> str:
        """The heading that stands above the row's catches."""
        if self.kind == self.Kind.COLLECTION:
            return collection_heading(self.label)
        is_query = self.kind == self.Kind.PUBMED
        name = self._query_label(HEADING_LENGTH) if is_query else shorten(self.label, HEADING_LENGTH)
        return f"{_HEADINGS.get(self.kind, 'Watching:')} {name}"


class FollowManager(models.Manager["Follow"]):
    def get_queryset(self) -> models.QuerySet["Follow"]:
        # Released programs ask for the author's name by `name`.
        aliases = {"name": models.F("text")}
        return super().get_queryset().filter(kind=Followed.Kind.AUTHOR).annotate(**aliases)


class Follow(Followed):
    """A row of a reader's list that follows an author."""

    objects: ClassVar[FollowManager] = FollowManager()

    class Meta:
        app_label = "editions"
        proxy = True

    def __str__(self) -> str:
        return self.text

    @property
    def name(self) -> str:
        return self.text

    @name.setter
    def name(self, name: str) -> None:
        self.text = name


# Released programs know a reader's authors by this name.
Subscriber.add_to_class("follows", property(lambda reader: Follow.objects.filter(subscriber=reader)))


class Phrase(Embedded):
    """The vector of a topic or a typed interest, made once for all the readers who share it."""

    fingerprint = models.CharField(max_length=64, unique=True)
    read_as = models.TextField(blank=True, default="", help_text="What was embedded, if not the words as typed.")

    class Meta:
        app_label = "editions"

    @property
    def document(self) -> Document:
        return Document(self.read_as or self.title, self.abstract)
