"""The papers that a lab's members have shared, and its shortlist."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from digest.editions.models import Pick
from digest.labs.models import Lab, Member, Share, Shortlisted
from digest.outbox.models import WAITING
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.text import plain_line, shorten
from digest.plumbing.quotas import Quota, may_use
from digest.recommend.eligibility import sent_to
from digest.recommend.never_shown import unwanted_offers

MAX_COMMENT = 300
MAX_SHORTLIST = 50
SHARES = Quota("lab-shares", 100, timedelta(days=1))
A_DIGEST = 5
SHARES_WAIT_AT_MOST = timedelta(days=35)
NAME_LENGTH = 40


def share(member: Member, paper: Paper, comment: str, was: str = "") -> Share:
    """Share the paper, or change its comment if that differs from `was`, which the form began with.

    Raises ValidationError.
    """
    if len(comment := plain_line(comment)) > MAX_COMMENT:
        raise ValidationError(f"A comment may have {MAX_COMMENT} characters, and that one has {len(comment):,}.")
    standing = member.shares.filter(paper=paper).first()
    if standing and comment in (standing.comment, plain_line(was)):
        return standing
    if not may_use(SHARES, str(member.subscriber_id)):
        raise ValidationError(f"You may share {SHARES.limit} papers a day.")
    return Share.objects.update_or_create(member=member, paper=paper, defaults={"comment": comment})[0]


@transaction.atomic
def forget_shares(shares: QuerySet[Share]) -> None:
    """The digests that have not gone lose those papers. The rest keep them, and have no copy of a name or a comment."""
    Pick.objects.filter(share__in=shares, edition__delivery__state__in=WAITING).delete()
    shares.delete()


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
    """Raises ValidationError."""
    if not is_on:
        lab.shortlist.filter(paper=paper_id).delete()
    elif lab.shortlist.exclude(paper=paper_id).count() >= MAX_SHORTLIST:
        raise ValidationError(f"The shortlist may hold {MAX_SHORTLIST} papers. Take some off first.")
    elif shares_of(lab).filter(paper=paper_id).exists():
        Shortlisted.objects.get_or_create(lab=lab, paper_id=paper_id)


def credit_for(one: Share) -> str:
    return f"{shorten(one.member.name, NAME_LENGTH)} shared it with {shorten(one.member.lab.name, NAME_LENGTH)}"


def news_from_labs(reader_ids: Collection[int]) -> dict[int, list[Share]]:
    """For each reader, the oldest few papers that others have shared, and that no digest has brought them."""
    labs = defaultdict(list)
    for reader_id, lab_id in Member.objects.filter(subscriber__in=reader_ids).values_list("subscriber", "lab"):
        labs[lab_id].append(reader_id)
    if not labs:
        return {}
    recent = Share.objects.filter(member__lab__in=labs, shared_at__gt=timezone.now() - SHARES_WAIT_AT_MOST)
    recent = recent.filter(paper__is_withdrawn=False).exclude(paper__in=hidden_ids())
    shares = list(recent.select_related("member__subscriber", "member__lab").order_by("pk"))
    known = sent_to(reader_ids, Paper.objects.filter(pk__in=recent.values("paper")))
    for one in shares:
        known[one.member.subscriber_id].add(one.paper_id)
    offers = {(reader_id, one.paper_id) for one in shares for reader_id in labs[one.member.lab_id]}
    for reader_id, paper_id in unwanted_offers([offer for offer in offers if offer[1] not in known[offer[0]]]):
        known[reader_id].add(paper_id)
    news: dict[int, list[Share]] = defaultdict(list)
    for one in shares:
        for reader_id in labs[one.member.lab_id]:
            if one.paper_id not in known[reader_id] and len(news[reader_id]) < A_DIGEST:
                news[reader_id].append(one)
                known[reader_id].add(one.paper_id)
    return news
