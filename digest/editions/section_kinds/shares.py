"""The papers that other members of a reader's labs have shared."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from accounts.models import Subscriber
from digest.editions.section_kind import RowNames, SectionKind, offered
from digest.labs.models import Member, Share
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.text import shorten
from digest.recommend.never_shown import unwanted_offers
from digest.told.models import Pick, Wording
from digest.told.record import told_picks

# The rest wait for the next digest.
PAPERS_A_DIGEST = 5
COMMENTS_A_PAPER = 10
SHARES_WAIT_AT_MOST = timedelta(days=35)
NAME_LENGTH = 40
HEADING = "From your lab"
REASON = Pick.Reason.LAB.value


def _offer(readers: Sequence[Subscriber], made_at: datetime) -> Iterator[Pick]:
    """The oldest few shares that each reader was not told of. One of a paper that they know needs a comment."""
    members = defaultdict(list)
    for reader_id, lab_id in Member.objects.filter(subscriber__in=readers).values_list("subscriber", "lab"):
        members[lab_id].append(reader_id)
    if not members:
        return
    recent = Share.objects.filter(member__lab__in=members, shared_at__gt=made_at - SHARES_WAIT_AT_MOST)
    recent = recent.filter(paper__is_withdrawn=False).exclude(paper__in=hidden_ids())
    shares = list(recent.select_related("member").order_by("pk"))
    picks = told_picks().filter(delivery__subscriber__in=readers, paper__in=recent.values("paper"))
    told = set(picks.values_list("delivery__subscriber", "paper", "reason", "reference"))
    told |= {(one.member.subscriber_id, one.paper_id, REASON, str(one.pk)) for one in shares}
    known = {(reader_id, paper_id) for reader_id, paper_id, *_ in told}
    news = [
        (reader_id, one)
        for one in shares
        for reader_id in members[one.member.lab_id]
        if (reader_id, one.paper_id, REASON, str(one.pk)) not in told
    ]
    unwanted = unwanted_offers({(reader_id, one.paper_id) for reader_id, one in news})
    # For each reader, how many shares of each paper the digest holds so far.
    held: dict[int, dict[int, int]] = defaultdict(dict)
    for reader_id, one in news:
        offer, own = (reader_id, one.paper_id), held[reader_id]
        has_room = own[one.paper_id] < COMMENTS_A_PAPER if one.paper_id in own else len(own) < PAPERS_A_DIGEST
        if has_room and offer not in unwanted and (one.comment or offer not in known):
            own[one.paper_id] = own.get(one.paper_id, 0) + 1
            yield offered(*offer, one.pk)


def _word(picks: Sequence[Pick], _: RowNames) -> Iterator[Wording]:
    """A share is named only while it stands, and its reader is in that lab."""
    ids = [pick.reference for pick in picks if pick.reference.isdecimal()]
    shares = {
        str(one.pk): one for one in Share.objects.filter(pk__in=ids).select_related("member__subscriber", "member__lab")
    }
    readers = {pick.reader_id for pick in picks}
    members = set(Member.objects.filter(subscriber__in=readers).values_list("subscriber", "lab"))
    for pick in picks:
        one = shares.get(pick.reference)
        # After a restore, a deleted share's id can be given out again.
        if one and one.paper_id == pick.paper_id and (pick.reader_id, one.member.lab_id) in members:
            # Digests are forwarded, so they hold no member's whole address.
            sharer = one.member.subscriber.name or one.member.subscriber.email.rpartition("@")[0]
            credit = f"{shorten(sharer, NAME_LENGTH)} shared it with {shorten(one.member.lab.name, NAME_LENGTH)}"
            said = f"{credit}: “{one.comment}”" if one.comment else credit
            yield Wording(HEADING, said, comment=said)
        else:
            yield Wording(HEADING, "Shared with your lab", comment="Shared with your lab", stands=False)


SHARES = SectionKind(reason=REASON, offer=_offer, word=_word, place=1, more=("Your lab", "my-labs"))
