"""Recommendations as the unsaved picks of a digest: a real one, or one that a page shows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from django.utils import timezone

from accounts.models import Subscriber, Topic
from digest.citing.finding import cited_of_a_visitor
from digest.editions.section_kinds.ranked import wording_for
from digest.editions.sections import MatchCount
from digest.editions.wording import add_line, complete_cards
from digest.own_papers.models import OwnPaper
from digest.papers.catalogue import LONGEST_LOOK_BACK
from digest.recommend import InterestReport, Profile, Recommendations, reader_profiles, recommend, visitor_profile
from digest.recommend.pool_cache import can_preview, can_recommend
from digest.told.models import Edition, Pick
from digest.told.window import Window, a_week_ago

CATCH_UP_SIZE = 50


class Picked(list[Pick]):
    """The picks, with a report on each of the reader's interests."""

    interests: Sequence[InterestReport] = ()
    is_by_words = False

    def counts_beside(self, shown: Collection[int]) -> list[MatchCount]:
        """How many papers match each interest, and how many of them are not among those shown."""
        return [
            MatchCount(one.key, one.count, one.count - len(set(shown).intersection(one.paper_ids.tolist())), one.name)
            for one in self.interests
            if not (one.reading and one.reading.is_exclusion)
        ]


def digest_profiles(
    readers: Sequence[Subscriber], days: Sequence[Window], made_at: datetime, coming: Mapping[int, Collection[int]]
) -> list[Profile]:
    """The profiles for digests that are made at that time. The papers in `coming` reach a reader in another way."""
    profiles = reader_profiles(readers, [window.first_day for window in days])
    return [
        replace(profile, new_since=window.new_since, made_at=made_at, coming=coming.get(reader.pk, ()))
        for reader, profile, window in zip(readers, profiles, days, strict=True)
    ]


def picks_for(profiles: Sequence[Profile], early: bool = False) -> list[Picked]:
    return list(map(as_picks, recommend(profiles, early=early)))


def picks_now(reader: Subscriber) -> Picked | None:
    """The reader's picks from the last seven days; None while there are no papers or no model."""
    return _for_page(*reader_profiles([reader], [a_week_ago()]))


def preview(visitor: Subscriber, topics: Sequence[Topic], own_papers: Sequence[OwnPaper] = ()) -> Picked | None:
    """An unsaved subscriber's picks from the last seven days; None while there are no papers or no model."""
    return _for_page(replace(visitor_profile(visitor, topics), own_papers=own_papers))


def matches_in(edition: Edition, key: str) -> list[int] | None:
    """The ids of all the new papers that matched one interest when the edition was made, worked out again.

    None if the reader has dropped the interest, or the papers are too old to be ranked again or are not ready.
    """
    if not edition.first_day or edition.first_day < timezone.now().date() - LONGEST_LOOK_BACK or not can_recommend():
        return None
    [profile] = reader_profiles([edition.subscriber], [edition.first_day])
    [found] = recommend([replace(profile, as_of=edition.created_at, new_since=edition.new_since)], for_page=True)
    return next((report.paper_ids.tolist() for report in found.interests if report.key == key), None)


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
    picked = Picked()
    for position, one in enumerate(recommendations, 1):
        reason = one.reason.value
        pick = Pick(position=position, reason=reason, reference=one.reference, matched_words=one.matched_words)
        pick.paper_id = one.paper.pk
        pick.wording = wording_for(reason, one.reference, one.because_of, one.matched_words)
        picked.append(pick)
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
        pick.reader_id = profile.reader_id or 0
    complete_cards(picked)
    of_a_visitor = cited_of_a_visitor(profile.own_papers, [pick.paper_id for pick in picked])
    for pick in picked:
        if pick.paper_id in of_a_visitor:
            add_line(pick, of_a_visitor[pick.paper_id])
    return picked
