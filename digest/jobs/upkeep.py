"""The small jobs that are done once a minute."""

from digest.editions import stale_sources
from digest.jobs.monitoring.alerts import alert_operator
from digest.jobs.monitoring.daily_figures import count_what_is_due
from digest.membership.list_import import forget_old_previews
from digest.membership.unconfirmed_accounts import purge_unconfirmed
from digest.outbox.ledger import give_up_stale
from digest.outbox.models import Delivery
from digest.papers.catalogue import why_stale
from digest.plumbing.locks import lock
from digest.plumbing.quotas import purge_ended


def keep_up() -> None:
    with lock("upkeep", wait=False) as taken:
        if not taken:
            return
        # While sending is paused or capped, no sender comes across them.
        give_up_stale(Delivery.objects.all())
        if not why_stale():
            stale_sources.release()
        purge_ended()
        purge_unconfirmed()
        forget_old_previews()
        count_what_is_due()
        alert_operator()
