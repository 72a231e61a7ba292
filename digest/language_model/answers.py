"""The stored answers. Digests and pages read only these, so none of them ever waits for the model."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cache

from django.conf import settings
from django.utils import timezone

from accounts.models import Subscriber
from digest.language_model.asking import is_on
from digest.language_model.models import Judgement, MachineLine, Trial
from digest.language_model.questions import GRADING
from digest.matching.grades import Grade
from digest.papers.catalogue import LONGEST_LOOK_BACK
from digest.ranking.documents import title_key

# The same question mostly gets the same answer, but a server may have had a bad hour.
ASKED_AGAIN_AFTER = timedelta(days=1)
# Longer than it takes to plan twice for a reader.
WAITS_UNPLANNED_FOR = timedelta(minutes=25)


def set_up_key() -> str:
    """A trial holds only for the model, the question and the rule that it was made with."""
    parts = [settings.LLM_URL, settings.LLM_MODEL, settings.LLM_OPTIONS, GRADING, settings.DIGEST_MODEL]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def current_trial() -> Trial | None:
    return Trial.objects.filter(set_up=set_up_key()).first() if is_on() else None


def is_judging() -> bool:
    return is_on() and Trial.objects.filter(set_up=set_up_key(), has_won=True).exists()


def subject_key(subject: str) -> str:
    return hashlib.sha256(" ".join(subject.casefold().split()).encode()).hexdigest()


def grades_for(subjects: Collection[str]) -> dict[str, dict[str, Grade]]:
    """For each subject, the grades of papers by the keys of their titles. There are none unless the model judges."""
    if not (subjects and is_judging()):
        return {}
    keys = {subject: subject_key(subject) for subject in subjects}
    known = Judgement.objects.filter(subject_key__in=set(keys.values()), model_name=settings.LLM_MODEL, is_checked=True)
    key_of_title = cache(title_key)
    grades: dict[str, dict[str, Grade]] = defaultdict(dict)
    for key, title, grade in known.order_by("pk").values_list("subject_key", "paper__title", "grade"):
        if grade is not None:
            grades[key][key_of_title(title)] = Grade(grade)
    return {subject: grades[key] for subject, key in keys.items()}


def lines_for(cards: Collection[tuple[int, int]]) -> dict[tuple[int, int], MachineLine]:
    """For those pairs of a reader's id and a paper's id that have one, the line in the reader's language."""
    if not (cards and is_on()):
        return {}
    readers = Subscriber.objects.filter(pk__in={reader_id for reader_id, _ in cards}).exclude(line_language="")
    languages = dict(readers.values_list("pk", "line_language"))
    wanted = {card: (card[1], languages[card[0]]) for card in cards if card[0] in languages}
    written = MachineLine.objects.filter(
        paper__in={paper_id for paper_id, _ in wanted.values()}, language__in=set(languages.values())
    )
    # An earlier model's line stands until the present one has written its own.
    lines = {(line.paper_id, line.language): line for line in written.exclude(text="").order_by("asked_at")}
    return {card: lines[key] for card, key in wanted.items() if key in lines}


def forget_old_questions() -> None:
    """A line stays as long as its paper does, for the web copies of digests."""
    now = timezone.now()
    Judgement.objects.filter(asked_at__lt=now - 2 * LONGEST_LOOK_BACK).delete()
    forget_unusable_answers(now - ASKED_AGAIN_AFTER)
    forget_unplanned_questions()


def forget_unusable_answers(asked_before: datetime) -> None:
    """Those that are still wanted are then asked for again."""
    Judgement.objects.filter(grade=None, asked_at__lt=asked_before).delete()
    MachineLine.objects.filter(text="", asked_at__lt=asked_before).delete()


def forget_unplanned_questions() -> None:
    """Their readers have paused or left, or other papers have taken their place."""
    for kind in (Judgement, MachineLine):
        kind.objects.filter(asked_at=None, planned_at__lt=timezone.now() - WAITS_UNPLANNED_FOR).delete()
