from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from digest.outbox.models import Delivery


class Confirmation(models.Model):
    """A request to subscribe. Anyone can type any address, so its choices take effect only once it is confirmed."""

    delivery = models.OneToOneField(Delivery, on_delete=models.CASCADE, related_name="confirmation")
    # Empty for an invitation, where the import has set the choices.
    choices = models.JSONField(default=dict)
    only_adds = models.BooleanField(default=False, help_text="Replacing the subscriber's interests is not offered.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"confirmation {self.pk}"


class OneTimeLink(models.Model):
    """A link that signs in, confirms a new address or links an identity. Its delivery says which, and until when."""

    delivery = models.OneToOneField(Delivery, on_delete=models.CASCADE, related_name="link")
    destination = models.TextField(blank=True, default="", help_text="The page that the reader was going to.")
    identity = models.CharField(max_length=64, blank=True, default="", help_text="A keyed hash of the one to link.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"link {self.pk}"

    @property
    def is_live(self) -> bool:
        return self.used_at is None and self.delivery.expires_at > timezone.now()


class Identity(models.Model):
    """Someone at the provider of single sign-on, and the account that they sign in to."""

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=512)
    subject = models.CharField(max_length=255)
    label = models.CharField(max_length=100, help_text="Their address or name at the provider, when it was linked.")
    is_confirmed_by_mail = models.BooleanField(help_text="Otherwise the provider had verified the address.")
    linked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity")]

    def __str__(self) -> str:
        return f"identity {self.pk}"


class ListUpload(models.Model):
    """A subscriber list between its preview and its import."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    content = models.BinaryField()
    confirmed = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        app_label = "dashboard"

    def __str__(self) -> str:
        return f"list {self.pk}"


class ApiToken(models.Model):
    """A program's key to one reader's things. Only its hash is kept."""

    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=80)
    hashed = models.CharField(max_length=64, unique=True)
    may_write = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    used_on = models.DateField(null=True)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"token {self.pk}"
