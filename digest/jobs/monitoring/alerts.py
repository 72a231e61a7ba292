"""Mail the operator, once, about a problem that lasts."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from digest.jobs.models import Alert
from digest.jobs.monitoring.diagnosis import current_problems
from digest.jobs.monitoring.problem import Problem
from digest.outbox.letters import Letter
from digest.outbox.models import NEVER_SENT, WAITING
from digest.outbox.operator_mail import send_directly
from digest.papers.text import shorten
from digest.plumbing.locks import lock

RETRY_AFTER = timedelta(minutes=30)


def alert_operator() -> None:
    if not settings.OPERATOR_EMAIL:
        return
    with lock("alerts"):
        problems = current_problems()
        Alert.objects.exclude(key__in=[problem.key for problem in problems]).delete()
        if lasting := [problem for problem in problems if _is_to_be_told(problem)]:
            alerts = Alert.objects.filter(key__in=[problem.key for problem in lasting])
            alerts.update(tried_at=timezone.now())
            if send_directly(settings.OPERATOR_EMAIL, _letter(lasting)).state not in (*NEVER_SENT, *WAITING):
                alerts.update(is_mailed=True)


def _is_to_be_told(problem: Problem) -> bool:
    alert = Alert.objects.get_or_create(key=problem.key)[0]
    now = timezone.now()
    if alert.is_mailed or problem.patience is None or (alert.tried_at and now - alert.tried_at < RETRY_AFTER):
        return False
    return timezone.now() - alert.since >= problem.patience


def _letter(problems: list[Problem]) -> Letter:
    closing = f"You are told of each problem once. The present state is at {settings.SITE_URL}/admin/"
    text = "\n\n".join([*(problem.text for problem in problems), closing])
    return Letter(f"Inbox Papers: {shorten(problems[0].text, 90)}", text)
