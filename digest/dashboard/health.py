"""The site's health: a line for each part on the dashboard, and /healthz for an uptime monitor."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import Error
from django.db.models import Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.jobs import heartbeats
from digest.jobs.monitoring.language_model_health import health_of_language_model
from digest.jobs.monitoring.reading_health import health_of_reading
from digest.jobs.monitoring.source_health import health_of_sources
from digest.jobs.monitoring.status import count_states, describe_states
from digest.jobs.monitoring.stopped_work import faults_for_a_monitor
from digest.outbox import local_mailbox, pausing
from digest.outbox.models import WAITING, Delivery
from digest.papers.catalogue import encoder_state, unembedded
from digest.papers.models import Paper
from digest.ranking.encoder import WORDS_ALONE
from digest.rendering.wording import ago, counted, span

FEEDS_SHOWN = 4


@dataclass(frozen=True)
class Line:
    part: str
    text: str
    is_well: bool = True


def health_lines() -> list[Line]:
    return [*_of_sources(), *_of_schedule(), _of_outbox(), *_of_models(), _of_readers(), _of_next_send()]


def _of_sources() -> Iterator[Line]:
    sources = list(health_of_sources())
    feeds = [source for source in sources if source.is_feed]
    are_many = len(feeds) > FEEDS_SHOWN
    for source in sources:
        if not (source.is_feed and are_many):
            yield Line(source.label, source.text, source.problem is None)
    if are_many:
        failing = sum(source.problem is not None for source in feeds)
        yield Line("Journals", f"{len(feeds)} feeds, of which {failing or 'none'} failed last time.", not failing)
    if reading := health_of_reading():
        yield Line("Figures and references", reading.text, reading.problem is None)


def _of_schedule() -> Iterator[Line]:
    silent = heartbeats.silent()
    said = {
        job: "running" if job not in silent else f"last seen {ago(at)}" if (at := silent[job]) else "never seen"
        for job in heartbeats.jobs()
    }
    if settings.REDIS_URL:
        yield Line("Scheduler", f"Celery's beat: {said[heartbeats.BEAT]}.", heartbeats.BEAT not in silent)
    else:
        has_stopped = len(silent) == len(said)
        yield Line("Scheduler", "Not running." if has_stopped else "Running, within serve.", not has_stopped)
    if silent.keys() & set(heartbeats.WORKERS):
        yield Line("Workers", f"{'; '.join(f'{job}: {said[job]}' for job in heartbeats.WORKERS)}.", False)
    else:
        yield Line("Workers", "Fetch, rank and mail are running.")


def _of_outbox() -> Line:
    open_states = (*WAITING, Delivery.State.SENDING, Delivery.State.UNKNOWN)
    counts = count_states(Delivery.objects.filter(state__in=open_states), open_states)
    text = describe_states(counts) if any(counts.values()) else "Nothing is waiting"
    if since := Delivery.objects.filter(state=Delivery.State.QUEUED).aggregate(since=Min("not_before"))["since"]:
        text += f"; the oldest was queued {ago(since)}"
    if pausing.current():
        return Line("Outbox", f"Paused. {text}.", False)
    where = " Mail stays in the local mailbox until EMAIL_URL is set." if local_mailbox.is_in_use() else ""
    return Line("Outbox", f"{text}.{where}", not counts[Delivery.State.UNKNOWN])


def _of_models() -> Iterator[Line]:
    state = encoder_state()
    name = "None (words alone)" if settings.DIGEST_MODEL == WORDS_ALONE else settings.DIGEST_MODEL
    device = {"cpu": "on the CPU", "cuda": "on the GPU (CUDA)"}.get(state.device, "not loaded")
    waiting = unembedded(Paper.objects.all()).count()
    yield Line("Model", f"{name}, {device}.{f' {waiting:,} papers to embed.' if waiting else ''}", not state.error)
    if language_model := health_of_language_model():
        yield Line("Language model", language_model.text, language_model.is_well)


def _of_readers() -> Line:
    return Line(
        "Readers", f"{describe_states(count_states(Subscriber.objects.all(), Subscriber.State.values))}.".capitalize()
    )


def _of_next_send() -> Line:
    now = timezone.now()
    active = Subscriber.objects.filter(state=Subscriber.State.ACTIVE)
    first = active.exclude(next_due_at=None).order_by("next_due_at").values_list("next_due_at", flat=True).first()
    if first is None:
        return Line("Next send", "No reader is active." if Subscriber.objects.exists() else "Nobody is subscribed yet.")
    readers = counted(active.filter(next_due_at__lte=max(first, now)).count(), "reader")
    if first < now + timedelta(minutes=1):
        return Line("Next send", f"Now, to {readers}.")
    return Line("Next send", f"{first:%A} at {first:%H:%M} UTC, in {span(now, first)}, to {readers}.")


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        faults = faults_for_a_monitor()
    except Error:
        faults = ["The database does not answer."]
    return HttpResponse("\n".join([*(faults or ["ok"]), ""]), "text/plain; charset=utf-8", 503 if faults else 200)
