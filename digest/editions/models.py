from datetime import timedelta
from functools import lru_cache

from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from digest.outbox.models import Delivery
from digest.papers.models import Development, Paper
from digest.papers.text import shorten
from digest.rendering.wording import by_initials

REASON_LENGTH = 100
NOTE_LENGTH = 2_000
# Digests overlap by two days, and one may be a day or two late.
USUAL_SLACK = timedelta(days=4)


class Note(models.Model):
    """The editor's words, in plain text. Each reader gets them once, in their next digest before it ends."""

    text = models.TextField(max_length=NOTE_LENGTH)
    ends_at = models.DateTimeField()
    is_withdrawn = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text


class Edition(models.Model):
    """One digest of one reader. It holds picks; the mail is rendered from them when it is sent."""

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="editions")
    sequence = models.PositiveIntegerField()
    is_welcome = models.BooleanField(default=False)
    lacked_sources = models.BooleanField(default=False, help_text="It was made while the sources were stale.")
    created_at = models.DateTimeField(default=timezone.now)
    first_day = models.DateField(null=True, blank=True, help_text="It was picked from the papers listed since.")
    # Each of the reader's topics and typed interests, with the number of new papers that matched it.
    match_counts = models.JSONField(default=list, blank=True)
    # None when there was nothing worth sending.
    delivery = models.OneToOneField(Delivery, null=True, blank=True, on_delete=models.RESTRICT, related_name="edition")
    note = models.ForeignKey(Note, null=True, blank=True, on_delete=models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subscriber", "sequence"], name="one_edition_a_sequence")]

    def __str__(self) -> str:
        return f"edition {self.sequence}"

    def covers_an_absence(self, reader: Subscriber) -> bool:
        """Whether the edition reaches further back than the reader's digests do, as after a pause."""
        if self.is_welcome or self.sequence == 1 or not self.first_day:
            return False
        return self.created_at.date() - self.first_day > reader.schedule.interval + USUAL_SLACK

    @property
    def why_empty(self) -> str:
        if self.lacked_sources:
            return "New papers could not be fetched from our sources"
        # Votes can take away every match.
        if any(count for _, count in self.match_counts):
            return "No new paper matched closely enough"
        return "No new paper matched your interests"


class Pick(models.Model):
    class Reason(models.TextChoices):
        INTEREST = "interest"
        LIKE = "like"
        AUTHOR = "author"
        TRENDING = "trending"
        EDITOR = "editor"
        WATCH = "watch"
        LAB = "lab"

    edition = models.ForeignKey(Edition, on_delete=models.CASCADE, related_name="picks", db_index=False)
    paper = models.ForeignKey(Paper, on_delete=models.PROTECT, related_name="+")
    position = models.PositiveSmallIntegerField()
    reason = models.CharField(max_length=10, choices=Reason)
    because_of = models.TextField(blank=True, help_text="The interest, the liked paper's title, or the author.")
    matched_words = models.TextField(blank=True, default="", help_text="The paper's words that matched the interest.")
    # It may be gone. Taking a share back rewrites no pick, and cannot fail a digest that is being composed.
    share = models.ForeignKey(
        "labs.Share", models.DO_NOTHING, null=True, blank=True, related_name="+", db_index=False, db_constraint=False
    )

    # Of the share. They are never stored; see lab_picks.py.
    credit = ""
    comment = ""

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["edition", "paper"], name="one_pick_a_paper")]

    def __str__(self) -> str:
        return f"pick {self.position}"

    @property
    def why(self) -> str:
        if self.reason == Pick.Reason.AUTHOR and self.matched_words:
            return f"{_why(self.reason, self.because_of)}. {by_initials(self.matched_words)}"
        return self.credit or _why(self.reason, self.because_of)


@lru_cache(maxsize=4_000)  # Many readers share a topic.
def _why(reason: str, because_of: str) -> str:
    because_of = shorten(because_of, REASON_LENGTH)
    if reason == Pick.Reason.INTEREST:
        return f"Matches your interest in “{because_of}”"
    if reason == Pick.Reason.LIKE:
        return f"Because you liked “{because_of}”"
    if reason == Pick.Reason.AUTHOR:
        return f"You follow {because_of}"
    if reason == Pick.Reason.WATCH:
        return because_of or "Caught by a watch"
    if reason == Pick.Reason.LAB:
        return "Shared with your lab"
    return "Chosen by the editor" if reason == Pick.Reason.EDITOR else "Here because it is trending"


class FollowUp(models.Model):
    """News, in an edition, of a paper that its reader liked."""

    edition = models.ForeignKey(Edition, on_delete=models.CASCADE, related_name="follow_ups")
    paper = models.ForeignKey(Paper, on_delete=models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Development.Kind)

    def __str__(self) -> str:
        return self.kind


class Hold(models.Model):
    """The record that digests are waiting for stale sources.

    This one row exists from when a digest first waited until the sources are fresh again.
    """

    since = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"hold since {self.since}"


class Claim(models.Model):
    """A range of reader ids that one worker has taken.

    The worker that holds this seat's lock is composing for the due readers in this range of ids.
    """

    seat = models.PositiveSmallIntegerField(primary_key=True)
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.first_id} to {self.last_id}"
