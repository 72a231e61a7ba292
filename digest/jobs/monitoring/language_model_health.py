"""How the work with the language model is going. No digest waits for it, so none of this is urgent."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from digest.jobs.monitoring.problem import Problem
from digest.language_model import grading, writing
from digest.language_model.answers import current_trial
from digest.language_model.asking import is_on, requests_left, requests_today
from digest.language_model.models import Judgement, MachineLine, Trial
from digest.plumbing import setbacks
from digest.rendering.wording import counted

LATELY = timedelta(days=1)
# With fewer, a bad share could be chance.
FEWEST_LINES = 5


class LanguageModelHealth(NamedTuple):
    text: str
    problems: list[Problem]
    is_well: bool


def health_of_language_model() -> LanguageModelHealth | None:
    """None on a site without one."""
    if not is_on():
        return None
    trial = current_trial()
    waiting = writing.waiting_lines().count() + (grading.waiting_judgements().count() if trial and trial.has_won else 0)
    lately = {"asked_at__gt": timezone.now() - LATELY, "model_name": settings.LLM_MODEL}
    grades = Judgement.objects.filter(is_checked=True, grade__isnull=False, **lately).count()
    lines = MachineLine.objects.filter(**lately)
    asked, unusable = lines.count(), lines.filter(text="").count()
    text = (
        f"{settings.LLM_MODEL}: {requests_today():,} of {settings.LLM_DAILY_CAP:,} requests used today. "
        f"In the last day it gave {counted(grades, 'grade')} and {counted(asked - unusable, 'line')}"
        f"{f', and {unusable:,} that could not be used' if unusable else ''}. "
        f"{f'{waiting:,} waiting. ' if waiting else ''}{_part_in_judging(trial)}"
    )
    problems = list(_problems(trial, waiting, asked, unusable))
    is_failing = any(setbacks.unresolved(job.NAME).exists() for job in (grading, writing))
    return LanguageModelHealth(text, problems, not (problems or is_failing))


def _part_in_judging(trial: Trial | None) -> str:
    if trial is None:
        return "It has had no trial, so it does not judge."
    return "It won its trial, and judges." if trial.has_won else "It lost its trial, so it does not judge."


def _problems(trial: Trial | None, waiting: int, asked: int, unusable: int) -> Iterator[Problem]:
    if trial is None:
        text = "The language model judges no papers until it has won its trial. To hold that, run: inbox-papers doctor"
        yield Problem("llm-trial", text, patience=None)
    if waiting and requests_left() <= (len(grading.SPOT_CHECKS) if trial and trial.has_won else 0):
        text = (
            f"Today's budget for the language model is spent, with {counted(waiting, 'question')} waiting until "
            "midnight UTC. Digests go on time without the answers. For more, raise LLM_DAILY_CAP."
        )
        yield Problem("llm-budget", text, patience=None, needs_a_hand=False)
    if asked >= FEWEST_LINES and 2 * unusable > asked:
        text = (
            f"{unusable:,} of the language model's last {asked:,} lines were left out, since they were not one plain "
            "sentence in the language that was asked for. A larger model may help. Run: inbox-papers doctor"
        )
        yield Problem("llm-lines", text, patience=None)
