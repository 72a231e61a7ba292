"""Recommendations as the unsaved picks of a digest: a real one, or one that a page shows."""

from collections.abc import Sequence
from datetime import date

from accounts.models import Subscriber, Topic
from digest.editions.models import Pick
from digest.recommend import Profile, Recommendation, reader_profiles, recommend, visitor_profile
from digest.recommend.pool_cache import can_recommend
from digest.recommend.window import a_week_ago


def pick_for(readers: Sequence[Subscriber], first_days: Sequence[date]) -> dict[int, list[Pick]]:
    """By the reader's id, from the papers listed since their first day."""
    found = recommend(reader_profiles(readers, first_days))
    return {reader.pk: as_picks(own) for reader, own in zip(readers, found, strict=True)}


def picks_now(reader: Subscriber) -> list[Pick] | None:
    """From the last seven days; None while the papers or the model are not ready."""
    return _for_page(*reader_profiles([reader], [a_week_ago()]))


def preview(visitor: Subscriber, topics: Sequence[Topic]) -> list[Pick] | None:
    """The same for an unsaved subscriber."""
    return _for_page(visitor_profile(visitor, topics))


def as_picks(recommendations: Sequence[Recommendation]) -> list[Pick]:
    return [
        Pick(paper=one.paper, position=position, reason=one.reason, because_of=one.because_of)
        for position, one in enumerate(recommendations, 1)
    ]


def _for_page(profile: Profile) -> list[Pick] | None:
    return as_picks(*recommend([profile], for_page=True)) if can_recommend() else None
