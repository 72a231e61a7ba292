"""Work out what to ask the language model for each reader's next digest.

This goes on all week and not only before a digest is due. That spreads the requests over the days' budgets, and lets
For you and "why" go by the same grades as the digest will.
"""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.contents import contents_for
from digest.editions.due import Round
from digest.editions.picking import picks_for
from digest.feedback.interest_vectors import phrase_ids
from digest.language_model.answers import forget_unplanned_questions, is_judging, subject_key
from digest.language_model.asking import is_on, requests_left
from digest.language_model.grading import waiting_judgements
from digest.language_model.models import Judgement, MachineLine, Plan
from digest.language_model.writing import waiting_lines
from digest.papers.catalogue import recent_papers, why_not_ready
from digest.papers.embedding import site_encoder
from digest.papers.models import Paper
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.locks import lock
from digest.plumbing.setbacks import isolate_failures
from digest.recommend import reader_profiles
from digest.recommend.candidates import candidates_for
from digest.told.window import a_week_ago

# One batch in each turn, so that a large site spends about a hundredth of its time on this.
BATCH = 100
MADE_AGAIN_AFTER = timedelta(minutes=10)
SOON = timedelta(days=1)
# A watch may catch hundreds for one digest.
MOST_LINES = 40

Question = TypeVar("Question", Judgement, MachineLine)

log = logging.getLogger(__name__)


def plan_next_batch() -> int:
    """Note the questions for the readers whose turn it is. Returns how many readers those were."""
    with lock("planning questions", wait=False) as taken:
        if not taken or why_not_ready() or not recent_papers().exists():
            return 0
        now = timezone.now()
        readers = list(_unplanned().filter(next_due_at__lte=now + SOON)[:BATCH])
        # Questions for later days would only queue behind those that today's budget cannot pay for.
        if waiting_judgements().count() + waiting_lines().count() < requests_left():
            readers += _unplanned().filter(next_due_at__gt=now + SOON)[: BATCH - len(readers)]
        site_encoder()
        # Composing will meet the same error, and tell the operator of it.
        for reader, error in isolate_failures(readers, _note_questions) if readers else ():
            log.warning("Planning questions failed for subscriber %s: %s", reader.pk, type(error).__name__)
        still_there = set(Subscriber.objects.filter(pk__in=[one.pk for one in readers]).values_list("pk", flat=True))
        plans = [Plan(subscriber=one, made_at=now, language=one.line_language) for one in readers]
        Plan.objects.bulk_create(
            [plan for plan in plans if plan.pk in still_there],
            update_conflicts=True,
            unique_fields=["subscriber"],
            update_fields=["made_at", "language"],
        )
        forget_unplanned_questions()
        return len(readers)


def _unplanned() -> QuerySet[Subscriber]:
    """Those who have waited longest come first."""
    readers = Subscriber.objects.filter(state=Subscriber.State.ACTIVE).exclude(next_due_at=None)
    if not is_judging():
        readers = readers.exclude(line_language="")
    plan = Plan.objects.filter(subscriber=OuterRef("pk"), language=OuterRef("line_language"))
    return (
        readers.filter(~Exists(plan.filter(made_at__gt=timezone.now() - MADE_AGAIN_AFTER)))
        .alias(planned_at=Subquery(plan.values("made_at")))
        .order_by(F("planned_at").asc(nulls_first=True), "next_due_at")
    )


def _note_questions(readers: Sequence[Subscriber]) -> None:
    soonest_first = sorted(readers, key=_due_at)
    if is_judging():
        _note_judgements(soonest_first)
    if with_lines := [reader for reader in soonest_first if reader.line_language]:
        _note_lines(with_lines)


def _note_judgements(readers: Sequence[Subscriber]) -> None:
    found = candidates_for(reader_profiles(readers, [a_week_ago()] * len(readers)))
    phrases = phrase_ids({subject for own in found for subject in own})
    wanted: dict[tuple[int, str], Judgement] = {}
    for reader, own in zip(readers, found, strict=True):
        for subject in own.keys() & phrases.keys():
            key = subject_key(subject)
            for pk in own[subject]:
                if (pk, key) not in wanted:
                    wanted[pk, key] = Judgement(
                        paper_id=pk, subject_key=key, phrase_id=phrases[subject], needed_at=_due_at(reader)
                    )
    _store(Judgement, "subject_key", wanted)


def _note_lines(readers: Sequence[Subscriber]) -> None:
    """For the picks of a digest that is made now, and for those of For you."""
    digests = contents_for(Round(timezone.now()), readers)
    pages = picks_for(reader_profiles(readers, [a_week_ago()] * len(readers)))
    wanted: dict[tuple[int, str], MachineLine] = {}
    for reader, for_you in zip(readers, pages, strict=True):
        in_digest = [pick for pick in digests[reader.pk].picks if pick.position <= MOST_LINES]
        for pick in (*in_digest, *for_you):
            line = MachineLine(paper_id=pick.paper_id, language=reader.line_language, needed_at=_due_at(reader))
            wanted.setdefault((pick.paper_id, reader.line_language), line)
    bare = set(Paper.objects.filter(pk__in={pk for pk, _ in wanted}, abstract="").values_list("pk", flat=True))
    _store(MachineLine, "language", {key: line for key, line in wanted.items() if line.paper_id not in bare})


@transaction.atomic
def _store(kind: type[Question], about: str, wanted: dict[tuple[int, str], Question]) -> None:
    """Add the questions that are new, and renew those that wait.

    Each is known by its paper's id and by its field `about`.
    """
    same = {"paper__in": {pk for pk, _ in wanted}, f"{about}__in": {value for _, value in wanted}}
    still_waiting = []
    for stored in kind.objects.filter(model_name=settings.LLM_MODEL, **same):
        again = wanted.pop((stored.paper_id, getattr(stored, about)), None)
        if again and not stored.asked_at:
            stored.needed_at, stored.planned_at = min(again.needed_at, stored.needed_at), again.planned_at
            still_waiting.append(stored)
    for question in wanted.values():
        question.model_name = settings.LLM_MODEL
    kind.objects.bulk_update(still_waiting, ["needed_at", "planned_at"], batch_size=200)
    kind.objects.bulk_create(wanted.values(), ignore_conflicts=True)


def _due_at(reader: Subscriber) -> datetime:
    return reader.next_due_at or timezone.now()


def _take_turn() -> None:
    """Returns nothing, so that the job rests even while readers are left."""
    plan_next_batch()


PLANNING_QUESTIONS = Job(
    name="planning for the language model",
    queue=Queue.RANK,
    due=is_on,
    run=lambda _: _take_turn(),
    every=timedelta(minutes=1),
)
