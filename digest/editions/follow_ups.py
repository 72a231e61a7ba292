"""News of papers that a reader liked: each piece is told once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.models import Edition, FollowUp
from digest.feedback.models import Vote
from digest.outbox.models import NEVER_SENT
from digest.papers.fetching import look_again
from digest.papers.models import Development, Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.plumbing.jobs import Job, Queue
from digest.rendering.links import site_link
from digest.sources.identifiers import address_of

Kind = Development.Kind
# The rest wait for the next digest.
A_DIGEST = 5
FOLLOW_UPS_WAIT_AT_MOST = timedelta(days=60)
WATCHED_FOR = timedelta(days=730)
LOOK_AGAIN_AFTER = timedelta(days=14)
LOOKS_AN_HOUR = 30


@dataclass(frozen=True)
class Update:
    title: str
    link: str
    news: str
    # The label and address of what is new, if it has a place of its own.
    more: tuple[str, str] | None = None


def follow_ups_for(readers: Sequence[Subscriber]) -> dict[int, list[FollowUp]]:
    """The unsaved follow-ups for each reader's next digest, by the reader's id, withdrawals first.

    They tell only what we learned after the like, and what is still so.
    """
    told = FollowUp.objects.filter(
        edition__subscriber=OuterRef("subscriber"), paper=OuterRef("paper"), kind=OuterRef("kind")
    ).exclude(edition__delivery__state__in=NEVER_SENT)
    likes = Vote.objects.filter(subscriber__in=readers, liked=True).exclude(paper__in=hidden_ids())
    news = likes.annotate(kind=F("paper__developments__kind"), at=F("paper__developments__noticed_at")).filter(
        Q(kind=Kind.WITHDRAWN, paper__is_withdrawn=True)
        | Q(kind__in=(Kind.PUBLISHED, Kind.CODE), paper__is_withdrawn=False),
        ~Exists(told),
        at__gte=F("created_at"),
        at__gt=timezone.now() - FOLLOW_UPS_WAIT_AT_MOST,
    )
    found: dict[int, list[FollowUp]] = defaultdict(list)
    for reader_id, paper_id, kind in news.order_by("-paper__is_withdrawn", "at").values_list(
        "subscriber", "paper", "kind"
    ):
        if len(found[reader_id]) < A_DIGEST:
            found[reader_id].append(FollowUp(paper_id=paper_id, kind=kind))
    return found


def updates_in(editions: Iterable[Edition]) -> dict[int, list[Update]]:
    """The news of liked papers that each edition holds, by the edition's id, in one query."""
    rows = FollowUp.objects.filter(edition__in=editions).exclude(paper__in=hidden_ids()).order_by("pk")
    updates = defaultdict(list)
    for row in rows.select_related("paper").defer("paper__vector", "paper__abstract", "paper__authors"):
        updates[row.edition_id].append(update_of(row))
    return updates


def update_of(follow_up: FollowUp) -> Update:
    paper = follow_up.paper
    title = paper.title
    link = paper.url or site_link("paper", paper.key)
    venue = paper.venue.rstrip(".")
    if follow_up.kind == Kind.WITHDRAWN:
        is_retracted = paper.standing == Paper.Standing.RETRACTED
        return Update(title, link, "Its journal has retracted it." if is_retracted else "It has been withdrawn.")
    if follow_up.kind == Kind.CODE:
        return Update(title, link, "It now has code.", ("Code", paper.code_url))
    if paper.standing == Paper.Standing.ACCEPTED:
        return Update(title, link, f"It has been accepted by {venue}.")
    more = ("Published version", address_of(paper.doi) or paper.link) if paper.doi or paper.link else None
    return Update(title, link, f"It has been published{f' in {venue}' if venue else ''}.", more)


def look_after_liked_papers() -> None:
    """Ask the sources again about a few papers that readers liked.

    Sources do not list a paper again when it is published or gets code, so a few are asked for each hour.
    """
    now = timezone.now()
    liked = Vote.objects.filter(liked=True, created_at__gt=now - WATCHED_FOR).values("paper")
    wanting = Q(standing=Paper.Standing.PREPRINT, key__startswith="10.") | Q(featured_on__isnull=False, code_url="")
    due = Paper.objects.filter(wanting, pk__in=liked, stored_at__lt=now - LOOK_AGAIN_AFTER, is_withdrawn=False)
    due = due.exclude(looked_up_at__gt=now - LOOK_AGAIN_AFTER).order_by(F("looked_up_at").asc(nulls_first=True))
    look_again(list(due.values_list("pk", flat=True)[:LOOKS_AN_HOUR]))


ASKING_AFTER_LIKED_PAPERS = Job(
    name="asking after liked papers",
    queue=Queue.FETCH,
    run=lambda _: look_after_liked_papers(),
    every=timedelta(hours=1),
    threads=1,
    longest_turn=timedelta(hours=1),
)
