"""Whether the language model answers, and whether it judges better than the built-in rule.

The trial's papers are the demo's and some more, all fictional. Its interests are sample data, and which papers answer
them is model-labelled. The rule was not fitted on them.
"""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone

from digest.demo.sample_papers import SAMPLES
from digest.doctor import findings
from digest.doctor.findings import Finding, fault, ok, warning
from digest.errors import OperatorError
from digest.file_ranking.reader_file import read_readers
from digest.language_model import grading, writing
from digest.language_model.answers import current_trial, forget_unusable_answers, set_up_key
from digest.language_model.asking import is_on, site_server
from digest.language_model.chat import Answer, ChatError, Question, QuestionRefusedError
from digest.language_model.models import Plan, Trial
from digest.language_model.questions import grade_in, grade_question, line_in, line_question
from digest.matching.grades import Grade
from digest.plumbing.models import Setback
from digest.ranking.vector_cache import VectorCache
from digest.recommend.from_files import read_documents
from digest.rendering.wording import short_date

if TYPE_CHECKING:
    from digest.file_ranking.judge_trial import JudgeTrial, Outcome

INTERESTS = Path(__file__).with_name("labelled_interests.jsonl")
MORE_PAPERS = Path(__file__).with_name("near_misses.jsonl")
KNOWN_ANSWERS = 10
# A paid service limits the requests of a minute, and one hiccup should not undo a long trial.
SECONDS_BEFORE_RETRIES = (2, 20, 60)
LONGEST_QUOTE = 120
_FOR_THINKING = (
    'If it thinks before it answers, give it room with LLM_OPTIONS={"max_tokens": 2000}, or turn its thinking off.'
)


def check_language_model(try_again: bool = False) -> Iterator[Finding]:
    if not is_on():
        if settings.LLM_URL or settings.LLM_MODEL:
            yield warning("It is off, since it needs both LLM_URL and LLM_MODEL.")
        return
    try:
        yield (sample := _check_a_line())
        if try_again or not (stored := current_trial()):
            trial = labelled_trial(settings.DIGEST_MODEL)
            yield ok(f"Its trial as a judge begins: up to {len(trial):,} short requests, outside the daily budget.")
            stored = _hold(trial)
    except ChatError as error:
        yield fault(f"{error}. {f'It says: {error.complaint} ' if error.complaint else ''}Digests go on without it.")
        return
    # Whoever runs this may just have repaired the set-up.
    Setback.objects.filter(work__in=(grading.NAME, writing.NAME)).delete()
    if sample.grade == findings.Grade.OK:
        forget_unusable_answers(timezone.now())
    result = f"In its trial of {short_date(stored.tried_at.date())}, {stored.account}"
    if stored.has_won:
        yield ok(f"{result} So it judges papers for readers' subjects.")
    else:
        yield warning(f"{result} So it does not judge, and only writes lines. To repeat the trial, add --retry-llm.")


def labelled_trial(embedding_model: str) -> "JudgeTrial":
    from digest.file_ranking.judge_trial import JudgeTrial, read_labels  # It imports torch.

    papers = read_documents(SAMPLES, _refuse) | read_documents(MORE_PAPERS, _refuse)
    readers = list(read_readers(INTERESTS, str, _refuse))
    return JudgeTrial.on(papers, VectorCache(None, embedding_model, "cpu"), readers, read_labels(INTERESTS))


def _refuse(problem: str) -> None:
    raise OperatorError(f"The labelled interests are damaged ({problem}). Install the program again.")


def _check_a_line() -> Finding:
    paper = next(iter(read_documents(SAMPLES, _refuse).values()))
    answer = site_server().ask(line_question(paper, "Spanish"))
    quote = " ".join(filter(str.isprintable, answer.text.split()))[:LONGEST_QUOTE]
    if line_in(answer, paper, "es"):
        return ok(f"{settings.LLM_MODEL} answers, and wrote a sample line in Spanish: “{quote}”")
    if not quote:
        return warning(f"{settings.LLM_MODEL} answers, but with no text. {_FOR_THINKING}")
    return warning(
        f"{settings.LLM_MODEL} answers, but not with the one plain sentence in Spanish that it was asked for: "
        f"“{quote}”. Readers are not shown such lines."
    )


def _hold(trial: "JudgeTrial") -> Trial:
    outcome = trial.run(lambda case: grade_in(_ask_patiently(grade_question(case.subject, case.paper))))
    found = {
        "tried_at": timezone.now(),
        "has_won": outcome.has_won,
        "account": _account_of(outcome, len(trial)),
        "known_answers": _known_answers(outcome) if outcome.has_won else [],
    }
    Plan.objects.all().delete()
    return Trial.objects.update_or_create(set_up=set_up_key(), defaults=found)[0]


def _ask_patiently(question: Question) -> Answer:
    for seconds in SECONDS_BEFORE_RETRIES:
        try:
            return site_server().ask(question)
        except QuestionRefusedError:
            raise
        except ChatError:
            time.sleep(seconds)
    return site_server().ask(question)


def _account_of(outcome: "Outcome", questions: int) -> str:
    asked = len(outcome.answers)
    if outcome.is_unreadable:
        return f"{outcome.unreadable} of its {asked} answers were no grade. {_FOR_THINKING}"
    rule = f"The built-in rule finds {outcome.of_the_rule}."
    if asked < questions:
        wrong = sum(grade != case.label for case, grade in outcome.answers)
        return f"{wrong} of its first {asked} grades were wrong, and it could no longer beat the built-in rule."
    lead = "" if outcome.has_won else " To win, it must be no worse in either, and clearly better overall."
    return f"its digests found {outcome.of_the_judge}. {rule}{lead}"


def _known_answers(outcome: "Outcome") -> list[tuple[str, str, str, int]]:
    known = []
    for label in (Grade.WANTED, Grade.OFF):
        right = [case for case, grade in outcome.answers if grade == case.label == label]
        for case in random.sample(right, min(KNOWN_ANSWERS, len(right))):
            known.append((case.subject, case.paper.title, case.paper.abstract, int(label)))
    return known
