"""Ask the sources again about liked papers, so that their readers can be told what became of them."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from digest.feedback.models import Vote
from digest.papers.fetching import look_again
from digest.papers.models import Paper
from digest.plumbing.jobs import Job, Queue

WATCHED_FOR = timedelta(days=730)
LOOK_AGAIN_AFTER = timedelta(days=14)
LOOKS_AN_HOUR = 30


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
