"""This process's pools, which composing and pages share. torch is imported only when a pool is first built.

The usual pool has nine days and the wide one four weeks. A profile's first day alone says which it gets, so no reader's
picks depend on who asked before them. Both judge a subject against the last seven days, so a paper matches in both or
in neither.
"""

import gc
import threading
from contextlib import suppress
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from django.db.models import Count, Max
from django.utils import timezone

from digest.errors import OperatorError
from digest.papers.catalogue import (
    LONGEST_LOOK_BACK,
    WEEK,
    is_fetching,
    last_day_with_papers,
    recent_papers,
    week_progress,
    why_not_ready,
)
from digest.papers.embedding import process_encoder
from digest.plumbing.memory import return_freed_memory
from digest.plumbing.shared_work import shared_work
from digest.recommend.eligibility import pickable_papers, stored_pickable_papers
from digest.told.window import OVERLAP, a_week_ago

if TYPE_CHECKING:
    from digest.recommend.pool import SitePool

# Pages go on using it while the next is being built.
pool: "SitePool | None" = None
# Of four weeks, and only while someone needs it.
wide: "SitePool | None" = None
# In its place while the week is not embedded.
by_words: "SitePool | None" = None
building = threading.Lock()


class NothingToPickError(Exception):
    """Raised when no paper can be picked.

    The sources have been silent for weeks, or gave only papers that are never picked.
    """


def needs_wide_pool(first_day: date) -> bool:
    """Whether that day is further back than the usual pool reaches, which is as far as a weekly reader needs.

    Only the day decides which of the two pools is used.
    """
    return first_day < _start_of_usual_pool()


def _start_of_usual_pool() -> date:
    return last_day_with_papers() - WEEK - OVERLAP


@shared_work()
def current_pool(first_day: date) -> "SitePool":
    """A pool that is up to date, and reaches back to that day at least."""
    from digest.recommend.stored_space import catalogue_fingerprint

    global pool, wide, by_words
    with building:
        by_words = None
        state = timezone.now().date(), catalogue_fingerprint()
        # A small server would lack room for two large ones.
        if wide and (wide.built_on, wide.fingerprint) != state:
            wide = None
        if needs_wide_pool(first_day):
            wide = _up_to_date(wide, last_day_with_papers() - LONGEST_LOOK_BACK, state)
            return wide
        pool = _up_to_date(pool, _start_of_usual_pool(), state)
        return pool


def _up_to_date(held: "SitePool | None", first_day: date, state: tuple[date, str]) -> "SitePool":
    from digest.recommend.pool import build_pool

    if held and (held.built_on, held.fingerprint) == state:
        held.read_news()
        return held
    if not recent_papers(LONGEST_LOOK_BACK).exists() or next(pickable_papers(first_day), None) is None:
        raise NothingToPickError
    _load_model_once()
    built = build_pool(pickable_papers(first_day), first_day, state[1])
    return_freed_memory()
    return built


@cache
def _load_model_once() -> None:
    process_encoder()
    # Or each full collection would stall a page or a batch for half a second, walking torch's modules.
    gc.collect()
    gc.freeze()
    # A batch of readers makes a million objects and few cycles.
    gc.set_threshold(20_000)


@shared_work()
def word_pool() -> "SitePool":
    """A pool of the last seven days' papers by words alone, whether or not they are embedded."""
    from digest.recommend.early_pools import build_word_pool

    global by_words
    with building:
        fingerprint = repr((timezone.now().date(), recent_papers().aggregate(Count("pk"), Max("revised_at"))))
        if not by_words or by_words.fingerprint != fingerprint:
            if not (papers := list(stored_pickable_papers(a_week_ago()))):
                raise NothingToPickError
            by_words = build_word_pool(papers, fingerprint)
        return by_words


def pool_in_hand(first_day: date) -> "SitePool":
    """The pool that this process holds, even if out of date; one is built only if there is none.

    It is for a page, which should not wait for a newer one.
    """
    held = wide if needs_wide_pool(first_day) else pool
    if pool is None and week_progress().is_far_behind:
        # During a fetch, each new one would be out of date at once.
        return by_words if by_words and is_fetching() else word_pool()
    return held or current_pool(first_day)


def can_recommend() -> bool:
    """Whether the papers and the model are ready for recommending."""
    return (pool is not None or not why_not_ready()) and _has_encoder()


def can_preview() -> bool:
    """Whether a page can show picks.

    It can as soon as there are papers and a model, since papers that are not embedded have words.
    """
    return can_recommend() or (recent_papers().exists() and _has_encoder())


def warm_up() -> bool:
    """Bring the pool up to date, if the papers are ready, so that no visitor waits for it."""
    # The model first, which takes as long to load as a week takes to fetch.
    if not _has_encoder():
        return False
    if why_not_ready():
        if pool is None and not is_fetching() and week_progress().is_far_behind:
            with suppress(NothingToPickError):
                word_pool()
        return False
    try:
        current_pool(timezone.now().date()).prepare()
    except NothingToPickError:
        return False
    return_freed_memory()
    return True


def _has_encoder() -> bool:
    """Whether the model can be loaded, which this does if need be.

    It is asked before the ranker is imported: threads that import torch at the same time can find it half made.
    """
    try:
        process_encoder()
    except OperatorError:
        return False
    return True
