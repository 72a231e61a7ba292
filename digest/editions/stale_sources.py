"""Holding scheduled digests back, for a bounded time, while the sources are stale."""

from datetime import datetime, timedelta

from django.utils import timezone

from digest.editions.models import Hold
from digest.papers.catalogue import why_stale

LONGEST_HOLD = timedelta(hours=6)


def hold_for(staleness: str) -> bool:
    """Whether a digest that is due now must wait. The wait counts from the first that did, not from the outage."""
    if not staleness:
        release()
        return False
    return _end_of(Hold.objects.get_or_create(pk=1)[0]) > timezone.now()


def release() -> None:
    if Hold.objects.exists():
        Hold.objects.all().delete()


def describe_hold() -> str:
    hold = Hold.objects.first()
    if hold is None or not (staleness := why_stale()):
        return ""
    if _end_of(hold) > timezone.now():
        return f"Digests wait, until {_end_of(hold):%Y-%m-%d %H:%M} UTC at the latest, because {staleness}."
    return f"Digests go out with the papers there are, though {staleness}."


def _end_of(hold: Hold) -> datetime:
    return hold.since + LONGEST_HOLD
