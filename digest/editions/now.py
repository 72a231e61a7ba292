"""What a reader, or a visitor with these choices, would be sent now. No edition is made."""

import gc
from collections.abc import Sequence

from django.utils import timezone

from accounts.models import Subscriber, Topic
from digest.editions import shelf
from digest.editions.models import Pick
from digest.errors import OperatorError
from digest.papers.catalogue import WEEK, papers_in_order, why_not_ready
from digest.papers.embedding import process_encoder


def picks_now(reader: Subscriber) -> list[Pick] | None:
    """From the last seven days; None while their papers or the model are not ready."""
    return _pick(reader, None) if can_pick() else None


def preview(visitor: Subscriber, topics: Sequence[Topic]) -> list[Pick] | None:
    """The same for an unsaved subscriber."""
    return _pick(visitor, topics) if can_pick() else None


def warm_up() -> bool:
    """Bring this process's pool up to date, if the papers are ready, so that no visitor waits for it."""
    if why_not_ready() or not _has_encoder():
        return False
    from digest.editions.pool import current_pool

    if not gc.get_freeze_count():
        # Or each full collection would stall a page for half a second, walking torch's modules.
        gc.freeze()
    current_pool(timezone.now().date())
    return True


def can_pick() -> bool:
    return (shelf.pool is not None or not why_not_ready()) and _has_encoder()


def _has_encoder() -> bool:
    """Asked before the ranker is imported: threads that import torch at the same time can find it half made."""
    try:
        process_encoder()
    except OperatorError:
        return False
    return True


def _pick(reader: Subscriber, visitor_topics: Sequence[Topic] | None) -> list[Pick]:
    from digest.editions.picking import pick_from
    from digest.editions.pool import current_pool
    from digest.editions.profiles import load_tastes, visitor_tastes

    pool = shelf.pool or current_pool(timezone.now().date())
    tastes = load_tastes([reader]) if visitor_topics is None else visitor_tastes(reader, visitor_topics)
    picks = pick_from(pool, tastes, [reader], [(timezone.now() - WEEK).date()])[reader.pk]
    papers = {paper.pk: paper for paper in papers_in_order([pick.paper_id for pick in picks]) if not paper.is_withdrawn}
    for pick in (picks := [pick for pick in picks if pick.paper_id in papers]):
        pick.paper = papers[pick.paper_id]
    return picks
