"""Have the waiting candidates graded, a batch at a time.

A model that has won its trial may later be swapped or break, and one that calls every paper off the subject would empty
the digests. So a batch counts only if the model then answers a few questions of its trial as it did before.
"""

import random
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from digest.errors import ServiceError
from digest.language_model.answers import current_trial, is_judging
from digest.language_model.asking import AFTER_A_FAILURE, ask, put_off_refused, requests_left
from digest.language_model.chat import QuestionRefusedError
from digest.language_model.models import Judgement, Plan
from digest.language_model.questions import grade_in, grade_question
from digest.matching.grades import CANDIDATES, Grade
from digest.plumbing import setbacks
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.locks import lock
from digest.plumbing.quotas import OverQuotaError
from digest.ranking.documents import Document

NAME = "grading by the language model"
SECONDS_FOR_A_BATCH = 120
# A model that answers at random passes one time in 81.
SPOT_CHECKS = (Grade.WANTED, Grade.OFF, Grade.WANTED, Grade.OFF)


def waiting_judgements() -> QuerySet[Judgement]:
    return Judgement.objects.filter(is_checked=False, model_name=settings.LLM_MODEL)


def grade_next_batch() -> bool:
    """Returns whether it graded any. Raises ServiceError, and the next call goes on with the same batch."""
    with lock(NAME, wait=False) as taken, suppress(OverQuotaError):
        trial = current_trial()
        if not (taken and trial and trial.has_won):
            return False
        answered = waiting_judgements().exclude(asked_at=None)
        size = max(0, min(CANDIDATES - answered.count(), requests_left() - len(SPOT_CHECKS)))
        _grade(list(_next_in_turn().filter(asked_at=None).select_related("paper", "phrase")[:size]))
        if not answered.exists():
            return False
        if not all(_answers_as_before(trial.known_answers, grade) for grade in SPOT_CHECKS):
            answered.update(grade=None, asked_at=None)
            raise ServiceError(
                "it got a question wrong that it had got right in its trial, so its latest grades were not used. "
                "If this lasts, run: inbox-papers doctor --retry-llm"
            )
        answered.update(is_checked=True)
        if not _next_in_turn().exists():
            # The picks have changed, and the new ones need lines.
            Plan.objects.exclude(language="").delete()
        return True
    return False


def _next_in_turn() -> QuerySet[Judgement]:
    return waiting_judgements().exclude(pk__in=setbacks.put_off_ids(NAME)).order_by("needed_at", "pk")


def _grade(batch: Sequence[Judgement]) -> None:
    deadline = time.monotonic() + SECONDS_FOR_A_BATCH
    for judgement in batch:
        try:
            grade = grade_in(ask(grade_question(judgement.phrase.title, judgement.paper.document)))
        except QuestionRefusedError as error:
            put_off_refused(NAME, judgement.pk, error)
        else:
            Judgement.objects.filter(pk=judgement.pk).update(grade=grade, asked_at=timezone.now())
            setbacks.forget(NAME, judgement.pk)
        if time.monotonic() > deadline:
            return


def _answers_as_before(known: Sequence[tuple[str, str, str, int]], grade: Grade) -> bool:
    interest, title, abstract, _ = random.choice([one for one in known if one[-1] == grade])
    return grade_in(ask(grade_question(interest, Document(title, abstract)))) == grade


GRADING_CANDIDATES = Job(
    name=NAME,
    queue=Queue.FETCH,
    due=lambda: is_judging() and requests_left() > len(SPOT_CHECKS) and _next_in_turn().exists(),
    run=lambda _: grade_next_batch(),
    every=timedelta(seconds=10),
    back_off=AFTER_A_FAILURE,
    threads=1,
    items=("question", "questions"),
)
