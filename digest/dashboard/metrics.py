"""/metrics, in Prometheus's format. The figures come from the database, so any web process gives the same."""

from collections.abc import Iterator
from datetime import datetime

from django.conf import settings
from django.db.models import Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from digest.editions.due import Round
from digest.jobs.monitoring.status import count_states
from digest.outbox import pausing, send_queue
from digest.outbox.models import Delivery
from digest.papers.catalogue import unembedded
from digest.papers.configured_sources import all_sources
from digest.papers.models import Paper, SourceState


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Figures()), "text/plain; version=0.0.4; charset=utf-8")


class _Figures(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = timezone.now()
        due = Round(now).readers()
        waiting = {"mail": send_queue.due(), "compose": due, "embed": unembedded(Paper.objects.all())}
        depths = {name: rows.count() for name, rows in waiting.items()}
        yield _gauge("queue_depth", "Messages, readers or papers whose turn has come.", "queue", depths)

        unsent = send_queue.due().filter(kind=Delivery.Kind.DIGEST).aggregate(Min("created_at"))
        since = [*due.aggregate(Min("next_due_at"), Min("welcome_due_at")).values(), *unsent.values()]
        longest = max(0, *(_age(moment, now) for moment in since if moment), 0)
        yield GaugeMetricFamily("inbox_papers_oldest_due_digest_seconds", "To be composed or sent.", longest)

        states = count_states(Delivery.objects.all(), Delivery.State.values)
        yield _gauge("deliveries", "Those that the ledger still holds.", "state", states)

        fetched = dict(SourceState.objects.values_list("name", "succeeded_at"))
        ages = {name: _age(fetched.get(name), now) for name in all_sources()}
        yield _gauge("source_age_seconds", "Since a fetch last succeeded; +Inf if none has.", "source", ages)
        yield GaugeMetricFamily("inbox_papers_sending_paused", "1 while no mail goes out.", bool(pausing.current()))


def _gauge(name: str, meaning: str, label: str, values: dict[str, int] | dict[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"inbox_papers_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _age(moment: datetime | None, now: datetime) -> float:
    return (now - moment).total_seconds() if moment else float("inf")
