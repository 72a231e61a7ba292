from zoneinfo import ZoneInfo

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from accounts.languages import language_choices
from accounts.schedule import WEEKDAYS, Schedule
from accounts.validation import MAX_NAME

DEFAULT_DIAL = 20
MAX_PAPERS_A_DIGEST = 30
DIAL_CAVEAT = (
    "Trending goes by upvotes on Hugging Face, which are almost all in AI. In other fields it goes by what this site's "
    "readers like and save, and by citations where the site counts them."
)


class Topic(models.Model):
    name = models.CharField(max_length=80, unique=True)
    field = models.CharField(max_length=80, help_text="The heading it stands under in the sign-up form.")
    description = models.CharField(
        max_length=500, help_text="The ranker looks for papers like this text, so use the words that abstracts use."
    )
    categories = models.CharField(
        max_length=500,
        blank=True,
        help_text="Its listing and feed hold papers in any of these categories, such as: cs.CV, biorxiv.genetics",
    )
    keywords = models.CharField(
        max_length=500,
        blank=True,
        help_text="If given, a listed paper also needs one of these words or phrases, parted by commas. "
        "With neither categories nor keywords, it needs the topic's name.",
    )
    needs_source = models.CharField(
        max_length=20,
        blank=True,
        help_text="Such as biorxiv: it is then offered only while that source is on.",
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Subscriber(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        ACTIVE = "active"
        PAUSED = "paused"
        UNSUBSCRIBED = "unsubscribed"
        BOUNCED = "bounced"

    class Frequency(models.TextChoices):
        WEEKLY = "weekly"
        DAILY = "daily"

    class Consent(models.TextChoices):
        MAIL = "mail", "Confirmed from the mail"
        IMPORT = "import", "Imported as confirmed"

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=MAX_NAME, blank=True)
    state = models.CharField(max_length=12, choices=State, default=State.PENDING)
    created_at = models.DateTimeField(default=timezone.now)
    # An import may bring an earlier `created_at` from another site.
    added_at = models.DateTimeField(default=timezone.now, editable=False)
    # When the operator last put them on the list, which is what a private site goes by.
    invited_at = models.DateTimeField(null=True, blank=True, editable=False)
    # When single sign-on first showed that the address is theirs. It is no consent to mail.
    claimed_at = models.DateTimeField(null=True, blank=True, editable=False)
    confirmed_at = models.DateTimeField(null=True, blank=True)
    consent = models.CharField(max_length=10, choices=Consent, blank=True)
    left_at = models.DateTimeField(null=True, blank=True)
    resumes_at = models.DateTimeField(null=True, blank=True, db_index=True, help_text="When a pause ends.")
    # Raising one signs every browser out, or retires the private feed's address.
    sign_in_epoch = models.PositiveIntegerField(default=0, editable=False)
    feed_epoch = models.PositiveIntegerField(default=0, editable=False)

    topics = models.ManyToManyField(Topic, blank=True)
    interests = models.JSONField(default=list, blank=True)
    mutes = models.JSONField(default=list, blank=True)
    trending_dial = models.PositiveSmallIntegerField(default=DEFAULT_DIAL, validators=[MaxValueValidator(100)])
    papers_per_digest = models.PositiveSmallIntegerField(
        default=10, validators=[MinValueValidator(1), MaxValueValidator(MAX_PAPERS_A_DIGEST)]
    )
    is_compact = models.BooleanField("compact digest", default=False, help_text="A title and one sentence a paper.")
    line_language = models.CharField(
        "language of lines",
        max_length=10,
        blank=True,
        db_default="",
        default="",
        choices=language_choices,
        help_text="On a site with a language model, each pick gets a machine-written line in this language.",
    )

    frequency = models.CharField(max_length=6, choices=Frequency, default=Frequency.WEEKLY)
    weekday = models.PositiveSmallIntegerField(choices=list(enumerate(WEEKDAYS)), default=0)
    hour = models.PositiveSmallIntegerField(default=8, validators=[MaxValueValidator(23)])
    timezone = models.CharField("time zone", max_length=64, default="UTC")

    next_due_at = models.DateTimeField(null=True, blank=True)
    welcome_due_at = models.DateTimeField(null=True, blank=True, db_index=True)
    # A welcome digest does not count.
    last_served_at = models.DateTimeField(null=True, blank=True)
    last_sequence = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["state", "next_due_at"])]

    def __str__(self) -> str:
        return self.email

    @property
    def schedule(self) -> Schedule:
        weekday = None if self.frequency == self.Frequency.DAILY else self.weekday
        return Schedule(weekday, self.hour, ZoneInfo(self.timezone))


class SignOut(models.Model):
    """The record that one browser has signed out, so that no copy of its cookie opens the account."""

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="sign_outs")
    # As its cookie names it. Cookies without a name all count as one browser.
    browser = models.CharField(max_length=32, blank=True)

    def __str__(self) -> str:
        return f"sign-out {self.pk}"


class Removal(models.Model):
    """The record that the operator or a bounce has stopped this person's mail, with what is needed to undo that."""

    subscriber = models.OneToOneField(Subscriber, primary_key=True, on_delete=models.CASCADE, related_name="removal")
    state = models.CharField(max_length=12, choices=Subscriber.State)
    resumes_at = models.DateTimeField(null=True)
    left_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"removal {self.pk}"


class ErasedAddress(models.Model):
    """All that is kept of someone who asked to be deleted: enough to keep an import from bringing them back."""

    keyed_hash = models.CharField(max_length=64, primary_key=True)

    def __str__(self) -> str:
        return self.keyed_hash
