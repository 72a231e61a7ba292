from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone

from accounts.models import Subscriber
from accounts.schedule import Schedule
from digest.outbox.models import Delivery
from digest.papers.models import Paper

MAX_LAB_NAME = 80


class Lab(models.Model):
    name = models.CharField(max_length=MAX_LAB_NAME)
    created_at = models.DateTimeField(default=timezone.now)
    interests = models.JSONField(default=list)
    # The webhook's address is a secret. Only its service and its host are shown.
    sealed_webhook = models.TextField(blank=True)
    chat_host = models.CharField(max_length=300, blank=True)
    # None for every day.
    weekday = models.PositiveSmallIntegerField(null=True, default=0)
    hour = models.PositiveSmallIntegerField(default=9)
    timezone = models.CharField(max_length=64, default="UTC")
    next_post_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return self.name

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.weekday, self.hour, ZoneInfo(self.timezone))


class Member(models.Model):
    """A reader's place in a lab. The member who has been there longest leads it."""

    lab = models.ForeignKey(Lab, on_delete=models.CASCADE, related_name="members", db_index=False)
    subscriber = models.ForeignKey(Subscriber, on_delete=models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now)
    # Raising it retires the address of their feed of the lab.
    feed_epoch = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lab", "subscriber"], name="one_member_a_reader")]

    def __str__(self) -> str:
        return f"member {self.pk}"

    @property
    def name(self) -> str:
        return self.subscriber.name or self.subscriber.email


class Invitation(models.Model):
    lab = models.ForeignKey(Lab, on_delete=models.CASCADE, related_name="invitations")
    inviter = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="+")
    address = models.EmailField(db_index=True)
    expires_at = models.DateTimeField()
    # None where the address may not be mailed, which the lab is not told.
    delivery = models.OneToOneField(Delivery, null=True, on_delete=models.SET_NULL, related_name="lab_invitation")

    def __str__(self) -> str:
        return f"invitation {self.pk}"


class Share(models.Model):
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="shares", db_index=False)
    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="+")
    comment = models.TextField(blank=True)
    shared_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "paper"], name="one_share_a_paper")]

    def __str__(self) -> str:
        return f"share {self.pk}"


class Shortlisted(models.Model):
    """A paper on the shortlist for the lab's reading group."""

    lab = models.ForeignKey(Lab, on_delete=models.CASCADE, related_name="shortlist", db_index=False)
    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="+")
    # The papers of one day make a meeting.
    meets_on = models.DateField(null=True)
    presenter = models.ForeignKey(Member, null=True, on_delete=models.SET_NULL, related_name="presents")
    is_discussed = models.BooleanField(default=False)
    # When a member last changed one of those three.
    planned_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lab", "paper"], name="one_place_a_paper")]

    def __str__(self) -> str:
        return f"shortlisted paper {self.pk}"

    @classmethod
    def before_folding(cls, kept: Paper, double: Paper) -> None:
        """Two papers have proved to be one. A lab that shortlisted both keeps the place that was planned last."""
        both = cls.objects.filter(paper__in=[kept, double])
        planned = both.exclude(meets_on=None, presenter=None, is_discussed=False).order_by("planned_at")
        last_of_lab = dict(planned.values_list("lab", "pk"))
        both.filter(lab__in=last_of_lab).exclude(pk__in=last_of_lab.values()).delete()


class Post(models.Model):
    """The ledger's row for one message to a lab's chat. It has a delivery's states, but never pauses mail."""

    lab = models.ForeignKey(Lab, on_delete=models.CASCADE, related_name="posts")
    state = models.CharField(max_length=10, choices=Delivery.State, default=Delivery.State.QUEUED, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    reply = models.TextField(blank=True, help_text="What the chat said, or why the post did not go.")

    class Meta:
        verbose_name = "chat post"

    def __str__(self) -> str:
        return f"post {self.pk}"
