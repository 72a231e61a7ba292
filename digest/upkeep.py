"""The small jobs that are done once a minute."""

from digest.dashboard.alerts import alert_operator
from digest.dashboard.history import count_what_is_due
from digest.dashboard.lists import forget_old_previews
from digest.editions import freshness
from digest.locks import lock
from digest.membership.purging import purge_unconfirmed
from digest.membership.quotas import purge_ended
from digest.outbox.ledger import give_up_stale
from digest.outbox.models import Delivery
from digest.papers.catalogue import why_stale


def keep_up() -> None:
    with lock("upkeep", wait=False) as taken:
        if not taken:
            return
        # While sending is paused or capped, no sender comes across them.
        give_up_stale(Delivery.objects.all())
        if not why_stale():
            freshness.release()
        purge_ended()
        purge_unconfirmed()
        forget_old_previews()
        count_what_is_due()
        alert_operator()
