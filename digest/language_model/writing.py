"""Have the waiting lines written, one at a time."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.languages import english_name
from digest.language_model.asking import AFTER_A_FAILURE, ask, is_on, put_off_refused, requests_left
from digest.language_model.chat import QuestionRefusedError
from digest.language_model.models import MachineLine
from digest.language_model.questions import line_in, line_question
from digest.plumbing import setbacks
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.locks import lock
from digest.plumbing.quotas import OverQuotaError

NAME = "writing by the language model"


def waiting_lines() -> QuerySet[MachineLine]:
    return MachineLine.objects.filter(asked_at=None, model_name=settings.LLM_MODEL)


def write_next_line() -> bool:
    """Returns whether it asked for one. Raises ServiceError."""
    with lock(NAME, wait=False) as taken, suppress(OverQuotaError):
        if not (taken and (line := _next_in_turn().select_related("paper").first())):
            return False
        paper = line.paper.document
        try:
            text = line_in(ask(line_question(paper, english_name(line.language))), paper, line.language)
        except QuestionRefusedError as error:
            put_off_refused(NAME, line.pk, error)
        else:
            MachineLine.objects.filter(pk=line.pk).update(text=text, asked_at=timezone.now())
            setbacks.forget(NAME, line.pk)
        return True
    return False


def _next_in_turn() -> QuerySet[MachineLine]:
    return waiting_lines().exclude(pk__in=setbacks.put_off_ids(NAME)).order_by("needed_at", "pk")


WRITING_LINES = Job(
    name=NAME,
    queue=Queue.FETCH,
    due=lambda: is_on() and requests_left() and _next_in_turn().exists(),
    run=lambda _: write_next_line(),
    every=timedelta(seconds=10),
    back_off=AFTER_A_FAILURE,
    threads=1,
    items=("line", "lines"),
)
