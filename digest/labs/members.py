"""Starting a lab, inviting to it, joining it and leaving it."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from accounts import states
from accounts.admission import require_still_allowed
from accounts.erasure import erased_among
from accounts.models import Subscriber
from accounts.tokens import Purpose, make_token, read_token
from digest.labs.models import MAX_LAB_NAME, Invitation, Lab, Member
from digest.outbox.ledger import withdraw
from digest.outbox.letters import Letter
from digest.outbox.link_letters import write_link_letter
from digest.outbox.mail_limits import SiteBusyError, may_mail
from digest.outbox.models import Delivery, Report
from digest.outbox.sender import NothingLeftError
from digest.papers.text import plain_line
from digest.plumbing.quotas import Quota, may_use
from digest.rendering.links import site_link

MAX_LABS = 10
MAX_MEMBERS = 100
INVITATION_LIFE = timedelta(days=14)
INVITATIONS = Quota("lab-invitations", 40, timedelta(days=1))


def clean_lab_name(text: str) -> str:
    if not 0 < len(name := plain_line(text)) <= MAX_LAB_NAME:
        raise ValidationError(f"Give the lab a name of up to {MAX_LAB_NAME} characters.")
    return name


@transaction.atomic
def start_lab(reader: Subscriber, name: str) -> Member:
    """Start a lab with the reader as its member. The same name again leads to the same lab. Raises ValidationError."""
    name = clean_lab_name(name)
    Subscriber.objects.select_for_update().filter(pk=reader.pk).first()
    if same := Member.objects.filter(subscriber=reader, lab__name=name).first():
        return same
    _require_room_for_a_lab(reader)
    return Member.objects.create(lab=Lab.objects.create(name=name, timezone=reader.timezone), subscriber=reader)


def is_leader(member: Member) -> bool:
    return member == member.lab.members.order_by("pk").first()


def open_invitations(lab: Lab) -> QuerySet[Invitation]:
    return lab.invitations.filter(expires_at__gt=timezone.now())


@transaction.atomic
def invite(inviter: Member, address: str) -> None:
    """Invite a cleaned address to the inviter's lab. Raises ValidationError.

    They learn nothing of whose it is, beyond whether a private site admits it.
    """
    require_still_allowed(address)
    now = timezone.now()
    lab = Lab.objects.select_for_update().get(pk=inviter.lab_id)
    waiting = open_invitations(lab)
    if waiting.filter(address=address).exists():
        return
    if lab.members.filter(subscriber__email=address).exists():
        raise ValidationError("They are a member already.")
    if not (inviter.subscriber.confirmed_at or inviter.subscriber.claimed_at):
        raise ValidationError("Confirm your own address first.")
    if lab.members.count() + waiting.count() >= MAX_MEMBERS:
        raise ValidationError(f"A lab may have {MAX_MEMBERS} members and open invitations.")
    if not may_use(INVITATIONS, str(inviter.subscriber_id)):
        raise ValidationError(f"You may invite {INVITATIONS.limit} people a day.")
    invitation = Invitation(lab=lab, inviter=inviter, address=address, expires_at=now + INVITATION_LIFE)
    try:
        # In this order, so that a busy site refuses every address alike.
        if may_mail(address, Delivery.Kind.LAB_INVITATION) and not _has_refused_mail(address):
            invitation.delivery = Delivery.objects.create(
                subscriber_id=inviter.subscriber_id,
                kind=Delivery.Kind.LAB_INVITATION,
                address=address,
                expires_at=invitation.expires_at,
            )
    except SiteBusyError as error:
        raise ValidationError("This site has sent many invitations in the last hour. Try again later.") from error
    invitation.save()


def write_invitation(delivery: Delivery) -> Letter:
    """The letter of invitation to a lab. It omits the lab's name, so nobody can use that to write to a stranger."""
    invitation = Invitation.objects.filter(delivery=delivery).first()
    if invitation is None or _has_refused_mail(invitation.address):
        raise NothingLeftError
    return write_link_letter(
        subject=f"An invitation to a lab on {settings.SITE_NAME}",
        heading="Join a lab?",
        text=f"{delivery.subscriber.email} invites you to their lab, whose members share research papers.",
        button="See the invitation",
        link=site_link("join-lab", make_token(Purpose.LAB_INVITATION, invitation.pk)),
        small_print=f"The link works for {INVITATION_LIFE.days} days.",
    )


def find_invitation(token: str) -> Invitation | None:
    """The invitation that the token names; None once it is used, withdrawn or expired."""
    waiting = Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("lab", "delivery__subscriber")
    return waiting.filter(pk=read_token(Purpose.LAB_INVITATION, token) or 0).first()


def invitee_of(invitation: Invitation, signed_in: Subscriber | None) -> Subscriber | None:
    """The account that accepting would add to the lab; None if it would make one. Raises ValidationError.

    An account that has moved away from the address must be signed in, since its old mailbox may have a new owner.
    """
    if reader := Subscriber.objects.filter(email=invitation.address).first():
        require_still_allowed(invitation.address)
        return reader
    moves = Delivery.objects.filter(kind=Delivery.Kind.OLD_ADDRESS, address=invitation.address)
    if signed_in and moves.filter(subscriber=signed_in).exists():
        return signed_in
    if moves.exists():
        raise ValidationError(
            f"The account that had {invitation.address} has another address now. Sign in to it, and open this link "
            "again. If it is not yours, sign up with this address first."
        )
    require_still_allowed(invitation.address)
    return None


@transaction.atomic
def join(invitation: Invitation, signed_in: Subscriber | None = None) -> Member:
    """Make the invited person a member of the lab. Raises ValidationError.

    A newcomer to the site is subscribed too; someone who has unsubscribed stays so.
    """
    invitee = invitee_of(invitation, signed_in)
    address = invitee.email if invitee else invitation.address
    reader = Subscriber.objects.select_for_update().get_or_create(email=address)[0]
    if reader.state == Subscriber.State.PENDING:
        reader.timezone = invitation.lab.timezone
        states.subscribe(reader)
    if not (member := Member.objects.filter(lab=invitation.lab, subscriber=reader).first()):
        _require_room_for_a_lab(reader)
        member = Member.objects.create(lab=invitation.lab, subscriber=reader)
    invitation.delete()
    return member


def cancel_invitation(lab: Lab, invitation_id: int) -> None:
    invitations = lab.invitations.filter(pk=invitation_id)
    withdraw(Delivery.objects.filter(lab_invitation__in=invitations))
    invitations.delete()


@transaction.atomic
def leave(members: Iterable[Member]) -> None:
    """Take the members out of their labs. What they shared goes with them, and a lab goes with its last member."""
    leaving = Member.objects.filter(pk__in=[member.pk for member in members])
    # Locked, or the last two could each leave the lab to the other.
    labs = list(Lab.objects.filter(pk__in=leaving.values("lab")).select_for_update().order_by("pk"))
    # An invitation is the lab's, and passes to whoever leads it next.
    heirs = Member.objects.filter(lab=OuterRef("lab")).exclude(pk__in=leaving).order_by("pk").values("pk")
    invitations = Invitation.objects.filter(Exists(heirs), inviter__in=leaving)
    invitations.update(inviter=Subquery(heirs[:1]))
    leaving.delete()
    Lab.objects.filter(pk__in=[lab.pk for lab in labs], members=None).delete()


def forget_invitations_to(addresses: Collection[str]) -> None:
    """Delete the invitations to these addresses, with their mail, which is in the ledger under whoever invited."""
    Invitation.objects.filter(address__in=addresses).delete()
    Delivery.objects.filter(kind=Delivery.Kind.LAB_INVITATION, address__in=addresses).delete()


def purge_invitations() -> None:
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()


def _require_room_for_a_lab(reader: Subscriber) -> None:
    if Member.objects.filter(subscriber=reader).count() >= MAX_LABS:
        raise ValidationError(f"A reader may be in {MAX_LABS} labs. Leave one first.")


def _has_refused_mail(address: str) -> bool:
    refusals = (Report.Kind.BAD_ADDRESS, Report.Kind.COMPLAINT)
    has_reported = Report.objects.filter(kind__in=refusals, delivery__address=address).exists()
    has_left = Subscriber.objects.filter(email=address, state__in=states.LEFT).exists()
    return has_reported or has_left or bool(erased_among([address]))
