"""The migrations of these tables are in digest/editions."""

from functools import cached_property
from typing import Any, NamedTuple

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.models import Subscriber
from digest.outbox.models import Delivery
from digest.papers.models import Paper

# The start of a reference that is its own wording: an earlier release stored it, and its row had gone by the upgrade.
AS_WORDED = "words:"
# The start of a reference to one of the reader's own papers.
OWN = "own-"


class Edition(models.Model):
    """One digest of one reader. It holds picks; the mail is rendered from them when it is sent."""

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="editions")
    sequence = models.PositiveIntegerField()
    is_welcome = models.BooleanField(default=False)
    lacked_sources = models.BooleanField(default=False, help_text="It was made while the sources were stale.")
    created_at = models.DateTimeField(default=timezone.now)
    frequency = models.CharField(max_length=6, default=Subscriber.Frequency.WEEKLY.value, help_text="As it was then.")
    first_day = models.DateField(null=True, blank=True, help_text="It was picked from the papers listed since.")
    new_since = models.DateTimeField(null=True, blank=True, help_text="It counted as new the papers stored since.")
    covers_an_absence = models.BooleanField(default=False)
    # For each topic and typed interest: its row's key, how many new papers matched, and how many of those had no room.
    match_counts = models.JSONField(default=list, blank=True)
    # None when there was nothing worth sending.
    delivery = models.OneToOneField(Delivery, null=True, blank=True, on_delete=models.RESTRICT, related_name="edition")
    note = models.ForeignKey("editions.Note", models.PROTECT, null=True, blank=True, related_name="+", db_index=False)

    class Meta:
        app_label = "editions"
        constraints = [models.UniqueConstraint(fields=["subscriber", "sequence"], name="one_edition_a_sequence")]

    def __str__(self) -> str:
        return f"edition {self.sequence}"

    @property
    def why_empty(self) -> str:
        if self.lacked_sources:
            return "New papers could not be fetched from our sources"
        # Votes can take away every match.
        if any(count for _, count, _ in self.match_counts):
            return "No new paper matched closely enough"
        return "No new paper matched your interests"

    @property
    def follow_ups(self) -> "models.QuerySet[Pick]":
        """Released programs know the news of liked papers by this name."""
        return Pick.objects.filter(delivery__edition=self, reason=Pick.Reason.NEWS).annotate(kind=F("reference"))


class Wording(NamedTuple):
    """What a mail or a page says of a pick. It is never stored."""

    heading: str
    # One line that stands alone, as in a feed.
    why: str
    # What the card says of the match that the heading does not.
    remark: str = ""
    # A person's words, which even a compact digest shows.
    comment: str = ""
    # The name of the row, or the title of the liked paper.
    because_of: str = ""
    # False once the reason is gone. The pick then leaves the mail that has not been sent.
    stands: bool = True
    # For a section that has a template of its own.
    details: Any = None
    # Which of the reader's own or liked papers this one cites.
    cites: str = ""
    # What the language model says of the paper, and the code of the language that it says it in.
    machine_line: str = ""
    language: str = ""

    def on_card(self, is_compact: bool = False) -> str:
        if is_compact or not self.remark:
            return self.comment
        return f"{self.remark} · {self.comment}" if self.comment else self.remark


class Pick(models.Model):
    """One reason for which a paper is in a mail or in a post. With two reasons, it has two picks at one position."""

    class Reason(models.TextChoices):
        INTEREST = "interest"
        LIKE = "like"
        AUTHOR = "author"
        TRENDING = "trending"
        EDITOR = "editor"
        WATCH = "watch"
        LAB = "lab"
        NEWS = "news"
        CITED = "cited"

    # A digest or a same-day mail, which names its reader; or else a post to a lab's chat.
    delivery = models.ForeignKey(Delivery, models.CASCADE, null=True, blank=True, related_name="picks")
    post = models.ForeignKey("labs.Post", models.CASCADE, null=True, blank=True, related_name="picks", db_index=False)
    # Set on one pick for each card of a digest, so that `edition.picks` holds each of its papers once.
    edition = models.ForeignKey(Edition, models.CASCADE, null=True, blank=True, related_name="picks", db_index=False)
    paper = models.ForeignKey(Paper, on_delete=models.PROTECT, related_name="+")
    position = models.PositiveSmallIntegerField()
    reason = models.CharField(max_length=10)
    reference = models.TextField(blank=True, help_text="Which row, like, share or piece of news. It may be gone.")
    matched_words = models.TextField(blank=True, default="", help_text="The paper's words that matched the row.")

    class Meta:
        app_label = "editions"
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["edition", "paper"], name="one_pick_a_paper")]
        indexes = [models.Index(fields=["post"], condition=Q(post__isnull=False), name="picks_of_posts")]

    def __str__(self) -> str:
        return f"pick {self.position}"

    @cached_property
    def reader_id(self) -> int:
        mail = self.edition or self.delivery
        return mail.subscriber_id if mail else 0

    @cached_property
    def wording(self) -> Wording:
        """Set for many picks at once by `editions/wording.py`. A released program may ask it of any one pick."""
        [worded] = import_string("digest.editions.wording.worded")([self])
        return worded.wording  # type: ignore[no-any-return]

    @property
    def why(self) -> str:
        return self.wording.why

    @property
    def because_of(self) -> str:
        return self.wording.because_of

    @because_of.setter
    def because_of(self, words: str) -> None:
        self.reference = AS_WORDED + words
