"""Whether the schedule still moves: its processes show life, and what is due gets done."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from digest.editions.due import Round
from digest.editions.stale_sources import LONGEST_HOLD
from digest.jobs import heartbeats
from digest.jobs.monitoring.bounce_rates import rates_over_their_limits
from digest.jobs.monitoring.problem import AT_ONCE, Problem
from digest.outbox import pausing, rate_and_cap
from digest.outbox.models import WAITING, Delivery
from digest.papers.catalogue import why_not_ready
from digest.plumbing import disk
from digest.rendering.wording import ago
from digest.told.models import Edition

OVERDUE = LONGEST_HOLD + timedelta(hours=2)
STANDSTILL = timedelta(minutes=15)
NEVER_RUN = "silent-from-the-start"
_LEFT_UNDONE = {"fetch": "no papers are fetched", "rank": "no digests are composed", "mail": "no mail is sent"}


def low_disk() -> list[Problem]:
    free = disk.free_bytes()
    if not disk.FULL <= free < disk.NEARLY_FULL:
        return []
    return [
        Problem("disk", f"The disk with the site's data has only {free // 1_000_000} MB free. {disk.REMEDY}", AT_ONCE)
    ]


def stopped_work() -> list[Problem]:
    # It silences the heartbeats too, and a restart would not help.
    if disk.free_bytes() < disk.FULL:
        return [
            Problem("full-disk", f"The disk with the site's data is full, so no work is done. {disk.REMEDY}", AT_ONCE)
        ]
    return list(_of_silence(heartbeats.silent())) or [*_of_stuck_jobs(), *_of_work_undone()]


def faults_for_a_monitor() -> list[str]:
    """The faults to report to an outside monitor. Anyone may read them, so they leave out the mail server's words."""
    faults = ["Sending is paused."] if pausing.current() else []
    if any(problem.needs_a_hand for problem in rates_over_their_limits()):
        faults.append("Too much of this week's mail has bounced or been complained of.")
    return faults + [problem.text for problem in stopped_work()]


def _of_silence(silent: dict[str, datetime | None]) -> Iterator[Problem]:
    if not silent:
        return
    if heartbeats.BEAT in silent:
        # Workers wait to be woken, so their silence says nothing more.
        remedy = "Start Celery's beat, and check Redis."
        yield _silence("beat", "The scheduler", silent[heartbeats.BEAT], f"nothing is fetched or sent. {remedy}")
    elif not settings.REDIS_URL:
        undone = " and ".join(_LEFT_UNDONE[job] for job in silent) if len(silent) < 3 else "nothing is fetched or sent"
        remedy = "Start or restart: inbox-papers serve"
        yield _silence("schedule", "The schedule", next(iter(silent.values())), f"{undone}. {remedy}")
    else:
        for job, at in silent.items():
            yield _silence(job, f"The {job} worker", at, f"{_LEFT_UNDONE[job]}. Start a worker on the queue “{job}”.")


def _silence(key: str, who: str, seen_at: datetime | None, consequence: str) -> Problem:
    if seen_at is None:
        return Problem(NEVER_RUN, f"{who} has not run yet, so {consequence}", patience=None)
    return Problem(f"silent-{key}", f"{who} last ran {ago(seen_at)}, so {consequence}", timedelta(minutes=10))


def _of_stuck_jobs() -> Iterator[Problem]:
    for job in heartbeats.stuck_jobs():
        who = f"the {job.queue} worker" if settings.REDIS_URL else "inbox-papers serve"
        text = f"The job of {job.name} is stuck in a turn that began {ago(job.since)}. Read the log, and restart {who}."
        yield Problem(f"stuck-{job.name}", text, AT_ONCE)


def _of_work_undone() -> Iterator[Problem]:
    now = timezone.now()
    overdue = Round(now - OVERDUE, with_welcomes=False).readers().count()
    composed_at = Edition.objects.order_by("pk").values_list("created_at", flat=True).last()
    if overdue and not (composed_at and now - composed_at < STANDSTILL):
        cause = f" because {reason}" if (reason := why_not_ready()) else ""
        text = f"Digests for {overdue:,} are over eight hours late{cause}. Read the log, and run: inbox-papers doctor"
        yield Problem("overdue", text, AT_ONCE)
    waited = Delivery.objects.filter(state__in=WAITING, not_before__lte=now - STANDSTILL, expires_at__gt=now)
    is_moving = Delivery.objects.filter(attempted_at__gt=now - STANDSTILL).exists()
    if (
        waited.exists()
        and not is_moving
        and not pausing.current()
        and waited.filter(kind__in=rate_and_cap.kinds_within_cap()).exists()
    ):
        text = "Mail has waited for 15 minutes, and none has been tried. Read the log, and run: inbox-papers doctor"
        yield Problem("standstill", text, timedelta(minutes=10))
