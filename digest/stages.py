"""The job's three stages. Each does what is due, can be repeated freely, and says whether it did anything."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from django.db import DatabaseError, connection

from digest.editions.composing import compose_next
from digest.editions.mail import write_digest
from digest.errors import OperatorError
from digest.membership.confirming import write_confirmation
from digest.outbox.models import Delivery
from digest.outbox.sender import Writers, drain
from digest.papers.embedding import embed_next_papers
from digest.papers.fetching import fetch_due

SECONDS_AFTER_FAILURE = 30
WRITERS: Writers = {
    Delivery.Kind.CONFIRMATION: write_confirmation,
    Delivery.Kind.INVITATION: write_confirmation,
    Delivery.Kind.DIGEST: write_digest,
}

ShouldStop = Callable[[], bool]

log = logging.getLogger(__name__)


@dataclass
class Stage:
    """Work that runs unattended: a failure is logged, and tried again after a rest."""

    name: str
    work: Callable[[ShouldStop], bool]
    resting_until: float = 0

    def run(self, should_stop: ShouldStop = lambda: False) -> bool:
        if time.monotonic() < self.resting_until:
            return False
        try:
            return self.work(should_stop)
        except Exception as error:
            is_explained = isinstance(error, OperatorError | DatabaseError)
            log.error("The %s stage stopped: %s", self.name, error, exc_info=not is_explained)
            self.resting_until = time.monotonic() + SECONDS_AFTER_FAILURE
            connection.close_if_unusable_or_obsolete()
            return False


def describe_outcomes(outcomes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {state}" for state, count in outcomes.most_common()) or "nothing to send"


def _fetch(_: ShouldStop) -> bool:
    reports = fetch_due()
    for report in reports:
        log.log(logging.WARNING if report.error else logging.INFO, "%s", report)
    return bool(reports)


def _rank(_: ShouldStop) -> bool:
    # Composing comes first, so that readers do not wait while old papers are embedded.
    return bool(compose_next().total or embed_next_papers())


def _mail(should_stop: ShouldStop) -> bool:
    outcomes = drain(WRITERS, should_stop)
    if outcomes:
        log.info("Mail: %s", describe_outcomes(outcomes))
    return bool(outcomes)


FETCH = Stage("fetch", _fetch)
RANK = Stage("rank", _rank)
MAIL = Stage("mail", _mail)
