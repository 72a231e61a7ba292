"""Mail the operator, once, about a problem that lasts."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from digest.errors import ServiceError
from digest.jobs.models import Alert
from digest.jobs.monitoring.diagnosis import current_problems
from digest.jobs.monitoring.problem import Problem
from digest.outbox.letters import Letter
from digest.outbox.models import NEVER_SENT, WAITING
from digest.outbox.operator_mail import send_directly
from digest.papers.text import shorten
from digest.plumbing import setbacks
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.locks import lock

# Only the mail is put off. Problems are still noted meanwhile.
_MAILING = "mailing the operator"


def alert_operator() -> None:
    if not settings.OPERATOR_EMAIL:
        return
    with lock("operator alerts", wait=False) as taken:
        if not taken:
            return
        problems = current_problems()
        Alert.objects.exclude(key__in=[problem.key for problem in problems]).delete()
        lasting = [problem for problem in problems if _is_to_be_told(problem)]
        if lasting and not setbacks.put_off_until(_MAILING):
            _tell(lasting)


def _is_to_be_told(problem: Problem) -> bool:
    alert = Alert.objects.get_or_create(key=problem.key)[0]
    return not alert.is_mailed and problem.patience is not None and timezone.now() - alert.since >= problem.patience


def _tell(problems: list[Problem]) -> None:
    alerts = Alert.objects.filter(key__in=[problem.key for problem in problems])
    alerts.update(tried_at=timezone.now())
    outcome = send_directly(settings.OPERATOR_EMAIL, _letter(problems))
    if outcome.state in (*NEVER_SENT, *WAITING):
        setbacks.put_off(_MAILING, setbacks.WHOLE, ServiceError(outcome.reply), ALERTING.back_off)
    else:
        alerts.update(is_mailed=True)
        setbacks.forget(_MAILING, setbacks.WHOLE)


def _letter(problems: list[Problem]) -> Letter:
    closing = f"You are told of each problem once. The present state is at {settings.SITE_URL}/admin/"
    text = "\n\n".join([*(problem.text for problem in problems), closing])
    return Letter(f"{settings.SITE_NAME}: {shorten(problems[0].text, 90)}", text)


ALERTING = Job(
    name="alerting the operator", queue=Queue.WEB, run=lambda _: alert_operator(), every=timedelta(minutes=1), threads=1
)
