import uuid

from django.db import models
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
    sent_at = models.DateTimeField(null=True, blank=True)
    reply = models.TextField(blank=True, help_text="What the server said, or why the message did not go.")

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["state", "kind", "not_before"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


WAITING = (Delivery.State.QUEUED, Delivery.State.DEFERRED)
NEVER_SENT = (Delivery.State.FAILED, Delivery.State.CANCELLED)
