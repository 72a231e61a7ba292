"""What is wrong with the site just now, each with its remedy."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from digest.editions.due import Round
from digest.editions.stale_sources import describe_hold
from digest.jobs.monitoring.bounce_rates import rates_over_their_limits
from digest.jobs.monitoring.problem import AT_ONCE, HOURS, Problem
from digest.jobs.monitoring.source_health import health_of_sources
from digest.jobs.monitoring.stopped_work import stopped_work
from digest.membership.mail_limits import THE_SITE
from digest.outbox import pausing, rate_and_cap
from digest.outbox.bounces import imap_mailbox
from digest.outbox.models import LINKS, Delivery
from digest.papers.catalogue import why_not_ready
from digest.papers.models import EncoderState
from digest.plumbing.quotas import is_used_up

State = Delivery.State


def current_problems() -> list[Problem]:
    """The gravest first."""
    return [problem for problem in (*stopped_work(), *_of_mail(), *_of_papers()) if problem.text]


def _of_mail() -> Iterator[Problem]:
    if pause := pausing.current():
        yield Problem("pause", pausing.describe(pause))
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
    yield from (source.problem for source in health_of_sources() if source.problem)
    for encoder in EncoderState.objects.filter(model=settings.DIGEST_MODEL):
        yield Problem("model", encoder.error)
