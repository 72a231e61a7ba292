"""Notice that a followed collection has gained or lost papers. The code of collections knows nothing of Following."""

from django.db import transaction
from django.db.models import Count, F, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from digest.feedback.followed_list import check_again
from digest.feedback.models import Followed
from digest.reading_list.models import Collected
from digest.told.record import told_to
from digest.told.remaking import remake_waiting_mail

# More than a collection can hold.
_ROOM_FOR_A_COUNT = 2**20


def _states() -> QuerySet[Collected, dict[str, int]]:
    """A number for each collection that changes with its papers: ids only grow, and a loss alone lowers the count."""
    state = Max("pk") * _ROOM_FOR_A_COUNT + Count("pk")
    return Collected.objects.values("collection").annotate(state=state).values("state")


def state_of(collection_id: int) -> int:
    return next((one["state"] for one in _states().filter(collection=collection_id)), 0)


def with_changed_collection(rows: QuerySet[Followed]) -> QuerySet[Followed]:
    state = Coalesce(Subquery(_states().filter(collection=OuterRef("collection"))), 0)
    return rows.filter(collection__isnull=False).alias(state=state).exclude(collection_state=F("state"))


@transaction.atomic
def take_in_change(row: Followed) -> None:
    """As when a row's text is changed: waiting mail is made again, and the papers since the last digest are compared.

    What was caught for papers that have left the collection is dropped, unless it has been told.
    """
    state = state_of(row.collection_id or 0)
    stored = Followed.objects.filter(pk=row.pk)
    if not stored.exclude(collection_state=state).update(collection_state=state):
        return
    remake_waiting_mail(row.subscriber_id)
    check_again(row.subscriber, [row])
    collected = Collected.objects.filter(collection=row.collection_id, saved__paper__isnull=False)
    is_in_doubt = Q(paper__gt=F("watch__checked_to")) | Q(paper__in=collected.values("saved__paper"))
    catches = row.catches.filter(is_in_doubt) if state else row.catches.all()
    catches.exclude(paper__in=told_to([row.subscriber_id], catches.values("paper"))[row.subscriber_id]).delete()
