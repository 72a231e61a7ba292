"""A rate limit that holds across all processes."""

import time

from django.utils import timezone

from digest.locks import lock
from digest.papers.models import Turn


def wait_turn(host: str, seconds: float) -> None:
    with lock(f"turn-{host}"):
        if last := Turn.objects.filter(host=host).first():
            waited = (timezone.now() - last.taken_at).total_seconds()
            # Bounded above too, in case a clock was set back.
            time.sleep(min(seconds, max(0, seconds - waited)))
        Turn.objects.update_or_create(host=host, defaults={"taken_at": timezone.now()})
