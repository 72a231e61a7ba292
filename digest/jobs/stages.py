"""The job's stages. Each does what is due, can be repeated freely, and says whether it did anything."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import DatabaseError, InterfaceError, connection

from digest.editions.composing import compose_next, is_more_than_a_batch_due
from digest.editions.follow_ups import look_after_liked_papers
from digest.editions.mail import digest_writer
from digest.errors import OperatorError
from digest.jobs.heartbeats import at_work
from digest.jobs.monitoring.alerts import alert_operator
from digest.jobs.retention import delete_expired
from digest.jobs.upkeep import keep_up
from digest.labs.members import write_invitation
from digest.labs.posting import compose_next_post, send_next_post
from digest.library.reading_uploads import read_next_batch
from digest.library.zotero import sync_next_library, write_refusal_notice
from digest.membership.address_change import write_new_address, write_old_address
from digest.membership.confirming import write_confirmation
from digest.membership.signing_in import write_sign_in
from digest.outbox.bounces import imap_mailbox
from digest.outbox.models import Delivery
from digest.outbox.sender import Writers, drain, one_by_one
from digest.papers.catalogue import why_not_ready
from digest.papers.embedding import embed_next_papers
from digest.papers.fetching import fetch_due
from digest.papers.meaning_index import meaning_index
from digest.papers.topic_index import refile_next
from digest.plumbing import setbacks
from digest.plumbing.locks import lock
from digest.recommend.pool_cache import warm_up
from digest.trends.citation_counts import count_next_citations
from digest.trends.renown import update_renown
from digest.watches.alerts import queue_alerts, write_alert
from digest.watches.catching import check_next_watches
from digest.watches.citers import ask_for_next_citers

SECONDS_AFTER_FAILURE = 30
SECONDS_FOR_A_RESTART = 3
SECONDS_BETWEEN_WARMINGS = 60
SECONDS_BETWEEN_UPKEEP = 60
SECONDS_BETWEEN_RETENTION = 6 * 3_600
SECONDS_BETWEEN_ALERT_CHECKS = 30
SECONDS_BETWEEN_TRENDS = 600
SECONDS_A_TURN_OF_MAIL = 600
IDLE_SECONDS = 1
FAILURE_SHOWN_FOR = timedelta(minutes=10)
WRITERS: Writers = {
    Delivery.Kind.CONFIRMATION: one_by_one(write_confirmation),
    Delivery.Kind.INVITATION: one_by_one(write_confirmation),
    Delivery.Kind.DIGEST: digest_writer,
    Delivery.Kind.SIGN_IN: one_by_one(write_sign_in),
    Delivery.Kind.NEW_ADDRESS: one_by_one(write_new_address),
    Delivery.Kind.OLD_ADDRESS: one_by_one(write_old_address),
    Delivery.Kind.ALERT: one_by_one(write_alert),
    Delivery.Kind.ZOTERO: one_by_one(write_refusal_notice),
    Delivery.Kind.LAB_INVITATION: one_by_one(write_invitation),
}

ShouldStop = Callable[[], bool]

log = logging.getLogger(__name__)


@dataclass
class Stage:
    """Work that runs unattended: a failure is logged, and tried again after a rest."""

    name: str
    work: Callable[[ShouldStop], bool]
    # The workers whose life its thread shows.
    jobs: tuple[str, ...] = ()
    resting_until: float = 0
    has_failed: bool = False

    def run(self, should_stop: ShouldStop = lambda: False) -> bool:
        if time.monotonic() < self.resting_until:
            return False
        try:
            has_worked = self.work(should_stop)
            if self.has_failed:
                setbacks.forget(self.name, setbacks.WHOLE)
                self.has_failed = False
            return has_worked
        except Exception as error:
            is_database = isinstance(error, DatabaseError | InterfaceError)
            is_explained = is_database or isinstance(error, OperatorError)
            log.error("The %s stage stopped: %s", self.name, error, exc_info=not is_explained)
            self.resting_until = time.monotonic() + (SECONDS_FOR_A_RESTART if is_database else SECONDS_AFTER_FAILURE)
            connection.close_if_unusable_or_obsolete()
            if not is_explained:
                self._report(error)
            return False

    def _report(self, error: Exception) -> None:
        """On the dashboard, which names the other kinds of fault by itself."""
        self.has_failed = True
        with suppress(DatabaseError, InterfaceError):
            setbacks.put_off(self.name, setbacks.WHOLE, error, FAILURE_SHOWN_FOR)

    def start(self, stopping: threading.Event) -> threading.Thread:
        """Run it again and again, in a thread of its own."""

        def repeat() -> None:
            while not stopping.is_set():
                with at_work(*self.jobs) if self.jobs else nullcontext():
                    has_worked = self.run(stopping.is_set)
                if not has_worked:
                    stopping.wait(IDLE_SECONDS)

        thread = threading.Thread(target=repeat, name=self.name, daemon=True)
        thread.start()
        return thread


def describe_outcomes(outcomes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {state}" for state, count in outcomes.most_common()) or "none sent"


def _fetch(_: ShouldStop) -> bool:
    reports = fetch_due()
    for report in reports:
        log.log(logging.WARNING if report.error else logging.INFO, "%s", report)
    if reports:
        look_after_liked_papers()
    return bool(reports)


def _rank(_: ShouldStop) -> bool:
    # Composing comes first, so that readers do not wait while old papers are embedded.
    return any(part.run() for part in _PARTS_OF_RANKING)


def _queue_alerts(_: ShouldStop) -> bool:
    # While papers are still coming, the day's one mail would hold only the first of them.
    if not why_not_ready() and queue_alerts():
        return True
    ALERTS.resting_until = time.monotonic() + SECONDS_BETWEEN_ALERT_CHECKS
    return False


def _ask_services(_: ShouldStop) -> bool:
    return sum(part.run() for part in _OUTSIDE_SERVICES) > 0


def _update_trends(_: ShouldStop) -> bool:
    with lock("trends", wait=False) as taken:
        if taken:
            update_renown()
    TRENDS.resting_until = time.monotonic() + SECONDS_BETWEEN_TRENDS
    return False


def _mail(should_stop: ShouldStop) -> bool:
    deadline = time.monotonic() + SECONDS_A_TURN_OF_MAIL
    outcomes = drain(WRITERS, lambda: should_stop() or time.monotonic() > deadline)
    if outcomes:
        log.info("Mail: %s", describe_outcomes(outcomes))
    return bool(outcomes)


def _read_bounces(_: ShouldStop) -> bool:
    for finding, count in imap_mailbox.read_if_due().items():
        log.info("Bounce mailbox: %s %s", count, finding)
    return False


def _keep_up(_: ShouldStop) -> bool:
    keep_up()
    UPKEEP.resting_until = time.monotonic() + SECONDS_BETWEEN_UPKEEP
    return False


def _delete_expired(_: ShouldStop) -> bool:
    RETENTION.resting_until = time.monotonic() + (IDLE_SECONDS if delete_expired() else SECONDS_BETWEEN_RETENTION)
    return False


def _monitor(_: ShouldStop) -> bool:
    alert_operator()
    MONITORING.resting_until = time.monotonic() + SECONDS_BETWEEN_UPKEEP
    return False


def _warm(_: ShouldStop) -> bool:
    """Load what search and preview need, so that no visitor waits for it."""
    meaning_index()
    WARM.resting_until = time.monotonic() + (SECONDS_BETWEEN_WARMINGS if warm_up() else 0)
    return False


COMPOSE = Stage("compose", lambda _: bool(compose_next().total))
# Each fails and rests by itself.
_PARTS_OF_RANKING = (
    COMPOSE,
    Stage("embed", lambda _: bool(embed_next_papers())),
    Stage("topics", lambda _: refile_next()),
    Stage("watches", lambda _: check_next_watches()),
    ALERTS := Stage("same-day mail", _queue_alerts),
    Stage("chat picks", lambda _: compose_next_post()),
)
_OUTSIDE_SERVICES = (
    Stage("chat", lambda _: send_next_post()),
    Stage("Zotero", lambda _: sync_next_library()),
    Stage("citers", lambda _: ask_for_next_citers()),
    Stage("citations", lambda _: count_next_citations()),
    TRENDS := Stage("trends", _update_trends),
)
FETCH = Stage("fetch", _fetch)
RANK = Stage("rank", _rank)
BACKLOG = Stage("backlog", lambda _: is_more_than_a_batch_due())
SERVICES = Stage("services", _ask_services)
LIBRARY = Stage("library", lambda _: read_next_batch())
MAIL = Stage("mail", _mail, ("mail",))
BOUNCES = Stage("bounces", _read_bounces)
UPKEEP = Stage("upkeep", _keep_up)
RETENTION = Stage("retention", _delete_expired)
# These two run in each process that serves pages: dead workers cannot report their own death.
MONITORING = Stage("monitoring", _monitor)
WARM = Stage("warm-up", _warm)
