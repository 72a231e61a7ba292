"""This process's one pool, which composing and pages share. torch is imported only when a pool is first built."""

import gc
import threading
from datetime import date
from typing import TYPE_CHECKING

from django.utils import timezone

from digest.errors import OperatorError
from digest.papers.catalogue import WEEK, why_not_ready
from digest.papers.embedding import process_encoder
from digest.plumbing.memory import return_freed_memory
from digest.recommend.eligibility import pickable_papers
from digest.recommend.window import OVERLAP

if TYPE_CHECKING:
    from digest.recommend.pool import Pool

# Pages go on using it while the next is being built.
pool: "Pool | None" = None
building = threading.Lock()


class NothingToPickError(Exception):
    """The sources have been silent for weeks, or gave only papers that are never picked."""


def current_pool(first_day: date) -> "Pool":
    """One that is up to date, and reaches back to that day at least."""
    from digest.recommend.pool import build_pool
    from digest.recommend.stored_space import catalogue_fingerprint

    global pool
    with building:
        today = timezone.now().date()
        fingerprint = catalogue_fingerprint()
        if pool and (pool.built_on, pool.fingerprint) == (today, fingerprint) and pool.first_day <= first_day:
            pool.read_news()
            return pool
        # As far back as a weekly reader needs, so that one pool serves nearly all.
        usual_day = today - WEEK - OVERLAP
        # A small server would lack room for two large ones.
        if pool and min(first_day, pool.first_day) < usual_day - WEEK:
            pool = None
        first_day = min(first_day, usual_day)
        if next(pickable_papers(first_day), None) is None:
            raise NothingToPickError
        pool = build_pool(pickable_papers(first_day), first_day, today, fingerprint)
        return_freed_memory()
        return pool


def pool_in_hand(first_day: date) -> "Pool":
    """For a page, which should not wait for a newer one."""
    held = pool
    return held if held and held.first_day <= first_day else current_pool(first_day)


def can_recommend() -> bool:
    """False while the papers or the model are not ready."""
    return (pool is not None or not why_not_ready()) and _has_encoder()


def warm_up() -> bool:
    """Bring the pool up to date, if the papers are ready, so that no visitor waits for it."""
    if why_not_ready() or not _has_encoder():
        return False
    import digest.recommend.pool  # noqa: F401

    if not gc.get_freeze_count():
        # Or each full collection would stall a page for half a second, walking torch's modules.
        gc.freeze()
    try:
        return current_pool(timezone.now().date()).subjects is not None
    except NothingToPickError:
        return False


def _has_encoder() -> bool:
    """Asked before the ranker is imported: threads that import torch at the same time can find it half made."""
    try:
        process_encoder()
    except OperatorError:
        return False
    return True
