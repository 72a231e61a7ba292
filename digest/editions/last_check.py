"""A mail may wait for days, so what it holds is checked again when it is written."""

from collections import defaultdict
from collections.abc import Sequence

from digest.editions.section_kind import RowNames
from digest.editions.section_kinds import section_kinds
from digest.editions.wording import one_for_each_position, worded
from digest.outbox.models import Delivery
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.recommend.never_shown import rules_anything_out, unwanted_offers
from digest.told.models import Pick
from digest.told.record import mailed_picks, told_picks


def picks_to_send(batch: Sequence[Delivery], rows: RowNames | None = None) -> dict[int | None, list[Pick]]:
    """The worded picks that each mail may still hold, by the id of its delivery. The rest leave the record."""
    standing, fallen = picks_that_stand(batch, rows)
    if fallen:
        Pick.objects.filter(pk__in=[pick.pk for pick in fallen]).delete()
    to_send = defaultdict(list)
    for pick in standing:
        to_send[pick.delivery_id].append(pick)
    return to_send


def picks_that_stand(batch: Sequence[Delivery], rows: RowNames | None = None) -> tuple[list[Pick], list[Pick]]:
    """A worded pick for each position that stays, and all the picks of those that do not.

    A paper stays while one of its reasons stands, unless it was hidden, withdrawn, muted or told in a later mail.
    """
    stored = mailed_picks().filter(delivery__in=[delivery.pk for delivery in batch])
    picks = worded(stored, rows)
    papers = Paper.objects.filter(pk__in=stored.values("paper")).values_list("pk", flat=True)
    hidden, withdrawn = set(papers.filter(pk__in=hidden_ids())), set(papers.filter(is_withdrawn=True))
    choosy = {delivery.subscriber_id for delivery in batch if rules_anything_out(delivery.subscriber)}
    unwanted = unwanted_offers({(pick.reader_id, pick.paper_id) for pick in picks if pick.reader_id in choosy})
    later_mail = _later_mail(batch)

    def is_barred(pick: Pick) -> bool:
        offer = pick.reader_id, pick.paper_id
        is_repeat = later_mail.get(offer, 0) > (pick.delivery_id or 0) and not pick.wording.comment
        # News of a liked paper is told even if that is withdrawn or muted.
        is_card = not section_kinds()[pick.reason].template
        return pick.paper_id in hidden or (is_card and (pick.paper_id in withdrawn or offer in unwanted or is_repeat))

    standing = [pick for pick in one_for_each_position(picks) if pick.wording.stands and not is_barred(pick)]
    kept = {(pick.delivery_id, pick.position) for pick in standing}
    return standing, [pick for pick in picks if (pick.delivery_id, pick.position) not in kept]


def _later_mail(batch: Sequence[Delivery]) -> dict[tuple[int, int], int]:
    """By reader and paper, the id of the last mail since the batch's first that held it.

    A mail that failed gave its papers back, and the operator may then have it sent again.
    """
    ids = [delivery.pk for delivery in batch]
    later = Delivery.objects.filter(subscriber__in=[one.subscriber_id for one in batch], pk__gt=min(ids, default=0))
    picks = told_picks().filter(delivery__in=later.exclude(pk__in=ids)).order_by("delivery")
    return {(pick.reader_id, pick.paper_id): pick.delivery_id or 0 for pick in picks}
