"""The papers that a lab's members have shared, from which its shortlist is chosen."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db.models import Max, QuerySet

from digest.labs.models import Lab, Member, Share
from digest.labs.shortlist import put_on, take_off
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.text import plain_line
from digest.plumbing.quotas import Quota, may_use

MAX_COMMENT = 300
SHARES = Quota("lab-shares", 100, timedelta(days=1))


def share(member: Member, paper: Paper, comment: str, was: str = "", was_shared: bool = False) -> Share:
    """Share the paper, or change its comment if that differs from `was`, which the form began with.

    Raises ValidationError.
    """
    if len(comment := plain_line(comment)) > MAX_COMMENT:
        raise ValidationError(f"A comment may have {MAX_COMMENT} characters, and that one has {len(comment):,}.")
    standing = member.shares.filter(paper=paper).first()
    if standing and comment in (standing.comment, plain_line(was)):
        return standing
    if not standing and was_shared and comment == plain_line(was):
        raise ValidationError("You have taken that share back since this page was opened.")
    if not may_use(SHARES, str(member.subscriber_id)):
        raise ValidationError(f"You may share {SHARES.limit} papers a day.")
    return Share.objects.update_or_create(member=member, paper=paper, defaults={"comment": comment})[0]


def shares_of(lab: Lab) -> QuerySet[Share]:
    """Newest first."""
    shares = Share.objects.filter(member__lab=lab).exclude(paper__in=hidden_ids())
    return shares.select_related("member__subscriber", "paper").defer("paper__vector").order_by("-pk")


def shared_paper_ids(lab: Lab) -> list[int]:
    """Each once, by when it was last shared."""
    return [pk for pk, _ in shares_of(lab).values_list("paper").annotate(last=Max("pk")).order_by("-last")]


def shortlisted_ids(lab: Lab) -> list[int]:
    return list(lab.shortlist.order_by("pk").values_list("paper", flat=True))


def listed_paper_ids(lab: Lab) -> list[int]:
    """All on the lab's page: the shortlist, which outlasts the shares that it came from, and then the other shares."""
    return list(dict.fromkeys([*shortlisted_ids(lab), *shared_paper_ids(lab)]))


def set_shortlisted(lab: Lab, paper_id: int, is_on: bool) -> None:
    """Do what a button on the lab's page asks. Raises ValidationError or UnseenPlanError."""
    if not is_on:
        take_off(lab, paper_id)
    elif shares_of(lab).filter(paper=paper_id).exists():
        put_on(lab, paper_id)
    elif paper_id not in shortlisted_ids(lab):
        raise ValidationError("That paper is no longer shared with the lab. Share it, and then shortlist it.")
