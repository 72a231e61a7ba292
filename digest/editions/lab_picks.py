"""A pick from a lab stores only which share it is. Its sharer and comment are looked up whenever it is shown."""

from collections.abc import Iterable

from django.db.models import F

from digest.editions.models import Pick
from digest.labs.models import Share
from digest.labs.sharing import credit_for


def with_credits(picks: Iterable[Pick]) -> list[Pick]:
    """The picks, with the sharer's credit added to those from a lab.

    A stored pick gets it only while its share stands, and its reader is in that lab. One query at most.
    """
    by_id = {pick.pk: pick for pick in picks}
    still_shared = Pick.objects.filter(
        pk__in=[pk for pk, pick in by_id.items() if pick.share_id],
        # After a restore, a deleted share's id can be given out again.
        share__paper=F("paper"),
        share__member__lab__members__subscriber=F("edition__subscriber"),
    )
    for found in still_shared.select_related("share__member__subscriber", "share__member__lab"):
        assert found.share
        add_credit(by_id[found.pk], found.share)
    return list(by_id.values())


def add_credit(pick: Pick, share: Share) -> None:
    pick.credit = credit_for(share)
    pick.comment = share.comment
