import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Subscriber


class Delivery(models.Model):
    """One message to one subscriber. The row exists before anything is sent, and holds no body."""

    class State(models.TextChoices):
        QUEUED = "queued"
        SENDING = "sending"
        SENT = "sent"
        DEFERRED = "deferred"
        FAILED = "failed"
        UNKNOWN = "unknown"
        CANCELLED = "cancelled"

    class Kind(models.TextChoices):
        CONFIRMATION = "confirmation"
        INVITATION = "invitation"
        DIGEST = "digest"
        SIGN_IN = "sign-in"
        NEW_ADDRESS = "new-address"
        OLD_ADDRESS = "old-address"
        ALERT = "alert"
        ZOTERO = "zotero"
        LAB_INVITATION = "lab-invitation"
        SSO_LINK = "sso-link", "Single sign-on"

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="deliveries")
    kind = models.CharField(max_length=20, choices=Kind)
    address = models.EmailField(blank=True, help_text="Given only where it is not the subscriber's own.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # The Message-ID is made from this, so it stays the same across attempts.
    uid = models.UUIDField(default=uuid.uuid4, editable=False, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    attempts = models.PositiveSmallIntegerField(default=0)
    sender = models.PositiveSmallIntegerField(null=True, blank=True, help_text="The slot of the last sender.")
    attempted_at = models.DateTimeField(null=True, blank=True)
    sent_at = models.DateTimeField(null=True, blank=True)
    # Null, and not empty, so that the index leaves it out.
    provider_id = models.CharField("provider's id", max_length=255, null=True, blank=True)  # noqa: DJ001
    reply = models.TextField(blank=True, help_text="What the server said, or why the message did not go.")
    is_dismissed = models.BooleanField("dismissed", default=False, help_text="It failed, and the operator knows.")

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["state", "kind", "not_before"]),
            models.Index(fields=["attempted_at"], condition=Q(attempted_at__isnull=False), name="delivery_attempts"),
            models.Index(fields=["provider_id"], condition=Q(provider_id__isnull=False), name="delivery_provider_ids"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def recipient(self) -> str:
        return self.address or self.subscriber.email


class Report(models.Model):
    """Word of a bounce or a complaint, with what the server said."""

    class Kind(models.TextChoices):
        BAD_ADDRESS = "bad-address"
        NOT_DELIVERED = "not-delivered"
        COMPLAINT = "complaint"
        # It called the address bad, and that was taken back.
        UNDONE = "undone"

    delivery = models.ForeignKey(Delivery, on_delete=models.CASCADE, related_name="reports", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    detail = models.TextField(blank=True)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name = "bounce or complaint"
        verbose_name_plural = "bounces and complaints"
        constraints = [models.UniqueConstraint(fields=["delivery", "kind"], name="one_report_of_a_kind")]

    def __str__(self) -> str:
        return f"report {self.pk}"


class Refusal(models.Model):
    """One of the failures since the server last took a message."""

    # None where no connection could be made.
    delivery = models.ForeignKey(Delivery, null=True, on_delete=models.CASCADE, related_name="+")
    is_of_recipient = models.BooleanField(default=False, help_text="Otherwise it was of the message or the connection.")

    def __str__(self) -> str:
        return f"refusal {self.pk}"


class Pause(models.Model):
    """A pause of sending, which lasts for as long as this one row exists."""

    since = models.DateTimeField(default=timezone.now)
    cause = models.TextField()
    next_trial_at = models.DateTimeField(null=True, help_text="None if only the operator can end it.")
    is_of_recipients = models.BooleanField(default=False, help_text="The server has refused one after another.")

    def __str__(self) -> str:
        return self.cause


class Pace(models.Model):
    """The one row in which all senders count toward SEND_RATE and DAILY_CAP."""

    last_turn_at = models.DateTimeField(null=True)
    in_last_day = models.PositiveIntegerField(default=0, help_text="As last counted, plus those sent since.")
    counted_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.in_last_day} in the last day"


class BounceMailbox(models.Model):
    """How far a mailbox has been read. Nothing in the mailbox itself is changed, since people may read it too."""

    name = models.CharField(max_length=500, primary_key=True)
    uid_validity = models.BigIntegerField(default=0)
    last_uid = models.BigIntegerField(default=0)
    next_read_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name


WAITING = (Delivery.State.QUEUED, Delivery.State.DEFERRED)
# These cannot wait.
LINKS = (
    Delivery.Kind.SIGN_IN,
    Delivery.Kind.SSO_LINK,
    Delivery.Kind.CONFIRMATION,
    Delivery.Kind.NEW_ADDRESS,
    Delivery.Kind.OLD_ADDRESS,
    Delivery.Kind.ZOTERO,
    Delivery.Kind.LAB_INVITATION,
)
BULK = (Delivery.Kind.ALERT, Delivery.Kind.DIGEST, Delivery.Kind.INVITATION)
NEVER_SENT = (Delivery.State.FAILED, Delivery.State.CANCELLED)
