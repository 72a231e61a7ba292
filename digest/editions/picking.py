"""Recommendations as the unsaved picks of a digest: a real one, or one that a page shows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date

from django.utils import timezone

from accounts.models import Subscriber, Topic
from digest.editions.models import Edition, Pick
from digest.papers.catalogue import LONGEST_LOOK_BACK
from digest.recommend import InterestReport, Profile, Recommendations, reader_profiles, recommend, visitor_profile
from digest.recommend.pool_cache import can_preview, can_recommend
from digest.recommend.window import a_week_ago

CATCH_UP_SIZE = 50


class Picked(list[Pick]):
    """The picks, with a report on each of the reader's interests."""

    interests: Sequence[InterestReport] = ()
    is_by_words = False

    @property
    def match_counts(self) -> list[tuple[str, int]]:
        return [(one.name, one.count) for one in self.interests if not (one.reading and one.reading.is_exclusion)]


def pick_for(
    readers: Sequence[Subscriber],
    first_days: Sequence[date],
    early: bool = False,
    without: Mapping[int, Collection[int]] | None = None,
) -> dict[int, Picked]:
    """Each reader's picks from the papers listed since their first day, by the reader's id.

    The papers in `without` come in another way.
    """
    profiles = reader_profiles(readers, first_days)
    for place, reader in enumerate(readers):
        if without and reader.pk in without:
            profiles[place] = replace(profiles[place], coming=without[reader.pk])
    found = recommend(profiles, early=early)
    return {reader.pk: as_picks(own) for reader, own in zip(readers, found, strict=True)}


def picks_now(reader: Subscriber) -> Picked | None:
    """The reader's picks from the last seven days; None while there are no papers or no model."""
    return _for_page(*reader_profiles([reader], [a_week_ago()]))


def preview(visitor: Subscriber, topics: Sequence[Topic]) -> Picked | None:
    """An unsaved subscriber's picks from the last seven days; None while there are no papers or no model."""
    return _for_page(visitor_profile(visitor, topics))


def matches_in(edition: Edition, name: str) -> list[int] | None:
    """The ids of all that matched one interest when the edition was made, worked out again.

    None if the reader has dropped the interest, or the papers are too old to be ranked again or are not ready.
    """
    if not edition.first_day or edition.first_day < timezone.now().date() - LONGEST_LOOK_BACK or not can_recommend():
        return None
    [profile] = reader_profiles([edition.subscriber], [edition.first_day])
    [found] = recommend([replace(profile, as_of=edition.created_at)], for_page=True)
    return next((report.paper_ids.tolist() for report in found.interests if report.name == name), None)


def catch_up_on(edition: Edition) -> list[Pick] | None:
    """The next best papers of the edition's days, after those that it held. None if they cannot be ranked now."""
    if not edition.first_day or not can_recommend():
        return None
    first_day = max(edition.first_day, timezone.now().date() - LONGEST_LOOK_BACK)
    if first_day > edition.created_at.date():
        return None
    [profile] = reader_profiles([edition.subscriber], [first_day])
    held = list(edition.picks.values_list("paper", flat=True))
    return _for_page(replace(profile, as_of=edition.created_at, size=CATCH_UP_SIZE, without=held))


def as_picks(recommendations: Recommendations) -> Picked:
    picked = Picked(
        Pick(
            paper_id=one.paper.pk,
            position=position,
            reason=one.reason,
            because_of=one.because_of,
            matched_words=one.matched_words,
        )
        for position, one in enumerate(recommendations, 1)
    )
    picked.interests = recommendations.interests
    picked.is_by_words = recommendations.is_by_words
    return picked


def _for_page(profile: Profile) -> Picked | None:
    if not can_preview():
        return None
    [found] = recommend([profile], for_page=True)
    picked = as_picks(found)
    for pick, one in zip(picked, found, strict=True):
        pick.paper = one.paper
    return picked
