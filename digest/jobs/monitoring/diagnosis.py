"""What is wrong with the site just now, each with its remedy."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from digest.editions.due import Round, welcomes_waiting_for_a_source
from digest.editions.stale_sources import describe_hold
from digest.jobs.monitoring.bounce_rates import rates_over_their_limits
from digest.jobs.monitoring.language_model_health import health_of_language_model
from digest.jobs.monitoring.problem import AT_ONCE, HOURS, Problem
from digest.jobs.monitoring.reading_health import health_of_reading
from digest.jobs.monitoring.source_health import health_of_sources
from digest.jobs.monitoring.stopped_work import low_disk, stopped_work
from digest.jobs.schedule import JOBS
from digest.labs.models import Post
from digest.library import zotero_access
from digest.outbox import ledger, pausing, rate_and_cap
from digest.outbox.bounces import imap_mailbox
from digest.outbox.mail_limits import THE_SITE
from digest.outbox.models import LINKS, WAITING, Delivery
from digest.papers.catalogue import encoder_state, why_not_ready
from digest.papers.fetching import note_cut_off_fetches
from digest.plumbing import setbacks
from digest.plumbing.jobs import Job
from digest.plumbing.models import Setback
from digest.plumbing.quotas import is_used_up
from digest.rendering.wording import clock_time, counted
from digest.sources import openalex

State = Delivery.State


def current_problems() -> list[Problem]:
    """All that is wrong with the site just now, the gravest first."""
    # On a full disk this cannot be written, and the disk is named instead.
    with suppress(OperationalError):
        note_cut_off_fetches()
    problems = (*low_disk(), *stopped_work(), *_of_errors(), *_of_mail(), *_of_papers(), *_of_services())
    return [problem for problem in problems if problem.text]


def what_is_under_way() -> str:
    """What is due and has not gone yet; empty if all has."""
    readers = Round(timezone.now()).readers().count()
    messages = Delivery.objects.filter(state__in=(*WAITING, State.SENDING)).count()
    parts = [f"{counted(readers, 'digest')} to compose" if readers else ""]
    parts.append(f"{counted(messages, 'message')} to send" if messages else "")
    return " and ".join(filter(None, parts))


def _of_errors() -> Iterator[Problem]:
    troubled = set(Setback.objects.values_list("work", flat=True).distinct())
    for job in (job for job in JOBS if job.name in troubled):
        if whole := setbacks.unresolved(job.name).filter(item=setbacks.WHOLE).first():
            text = f"{job.title} stopped with an error: {whole.error}. {_next_try(whole)}"
            if whole.is_of_a_service:
                yield Problem(f"error-{job.name}", text, HOURS, needs_a_hand=False)
            else:
                yield Problem(f"error-{job.name}", f"{text} Read the log.")
        failed = job.failed_items().order_by("item")
        if text := _describe_items(job, failed.filter(is_of_a_service=False)):
            yield Problem(f"put-off-{job.name}", text, AT_ONCE)
        if text := _describe_items(job, failed.filter(is_of_a_service=True)):
            yield Problem(f"put-off-by-service-{job.name}", text, patience=None, needs_a_hand=False)


def _describe_items(job: Job, failed: QuerySet[Setback]) -> str:
    if (first := failed.first()) is None:
        return ""
    return (
        f"{job.title} failed for {counted(failed.count(), *job.items)}, and the rest went on. "
        f"The first is {job.items[0]} {first.item}, with: {first.error}. {_next_try(first)}"
    )


def _next_try(setback: Setback) -> str:
    return f"It is tried again at {clock_time(setback.retry_at)}."


def _of_mail() -> Iterator[Problem]:
    if pause := pausing.current():
        yield Problem("pause", pausing.describe(pause))
    failures = ledger.unheeded_failures()
    if latest := failures.order_by("pk").last():
        text = (
            f"{counted(failures.count(), 'message')} failed in the last seven days, the latest with: "
            f"{latest.reply.rstrip('.')}. Retry or dismiss them in the admin, or with: inbox-papers sending "
            "resend-failed, or dismiss-failed"
        )
        yield Problem("failed", text)
    in_doubt = Delivery.objects.filter(state=State.UNKNOWN)
    if count := in_doubt.count():
        remedy = "Look in the mail server's log, then send them again or count them as sent, under Deliveries."
        yield Problem("unknown", f"{count:,} unknown in the outbox: they may or may not have arrived. {remedy}")
    deferred = Delivery.objects.filter(state=State.DEFERRED)
    if not pause and (latest := deferred.order_by("-not_before").first()):
        text = f"{deferred.count():,} deferred in the outbox, and to be tried again. The latest: {latest.reply}"
        yield Problem("deferred", text, patience=None, needs_a_hand=False)
    yield from rates_over_their_limits()
    if held := rate_and_cap.describe_cap():
        yield Problem("cap", f"{held} Raise it if your relay allows.", HOURS)
    yield Problem("bounces", imap_mailbox.last_error(), HOURS)
    if full := [kind for kind in LINKS if is_used_up(THE_SITE, kind)]:
        text = f"Visitors have asked for {THE_SITE.limit:,} {full[0]} mails within an hour, and more are refused."
        yield Problem("flood", f"{text} If that is a robot, block it at your proxy.", AT_ONCE)


def _of_papers() -> Iterator[Problem]:
    if hold := describe_hold():
        yield Problem("stale", f"{hold} Run fetch_papers to see why.", AT_ONCE)
    if (reason := why_not_ready()) and not hold and (due := Round(timezone.now()).readers().count()):
        text = f"Digests for {due:,} due readers wait because {reason}. If this lasts, run: inbox-papers doctor"
        yield Problem("unready", text, timedelta(hours=2), needs_a_hand=False)
    if waiting := welcomes_waiting_for_a_source().count():
        text = (
            f"The welcome digests of {counted(waiting, 'reader')} wait for a source that has never answered, for two "
            "hours at most. To send them now, turn that source off, in the dashboard or in DIGEST_SOURCES."
        )
        yield Problem("first-fetch", text, patience=None, needs_a_hand=False)
    yield from (source.problem for source in health_of_sources() if source.problem)
    if (reading := health_of_reading()) and reading.problem:
        yield reading.problem
    yield Problem("model", encoder_state().error)
    if language_model := health_of_language_model():
        yield from language_model.problems


def _of_services() -> Iterator[Problem]:
    # OpenAlex's lasts while it is tried again, so that an outage is mailed. Zotero's is only a wait that it asked for.
    closures = {
        "OpenAlex": setbacks.unresolved(openalex.NAME),
        "Zotero": setbacks.standing().filter(work=zotero_access.NAME),
    }
    for label, rows in closures.items():
        if closed := rows.first():
            text = f"{label} cannot be asked: {closed.error}. {_next_try(closed)}"
            yield Problem(f"error-{closed.work}", text, HOURS, needs_a_hand=False)
    lately = timezone.now() - timedelta(days=1)
    lost = Post.objects.filter(state__in=(State.FAILED, State.UNKNOWN), created_at__gt=lately)
    if latest := lost.order_by("pk").last():
        text = (
            f"In the last day, {counted(lost.count(), 'post')} to labs' chats failed or went unanswered. "
            f"Each lab can see its own. The latest, of lab {latest.lab_id}: {latest.reply}"
        )
        yield Problem("posts", text, patience=None, needs_a_hand=False)
