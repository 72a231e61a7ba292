"""Profiles and their stored tastes in the picker's own terms, which are rows of one pool."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Max

from digest.matching.wishes import Wish
from digest.papers.embedding import corpus_of
from digest.picking.picker import Picker, Taste
from digest.recommend.eligibility import barred_rows
from digest.recommend.pool import SitePool
from digest.recommend.profiles import Profile
from digest.recommend.tastes import StoredTaste, TasteBatch
from digest.told.models import Pick
from digest.told.record import told_picks


def picker_for(pool: SitePool, batch: TasteBatch, profiles: Sequence[Profile]) -> Picker:
    last_served = _last_served(profiles, batch.tastes)
    tastes = [
        Taste(
            wishes=_longest_waiting_first(stored, last_served[profile.reader_id]),
            never=stored.wish_list.never,
            votes=stored.votes,
            barred=barred,
            known_titles=stored.known_titles,
            coming=pool.rows_of(profile.coming),
            first_day=profile.first_day.toordinal(),
            size=profile.size,
            dial=profile.trending_dial / 100,
            follows_more=bool(stored.wish_list.rows),
            follows_trends=profile.trending_dial > 0 and stored.has_only_votes,
        )
        for profile, stored, barred in zip(
            profiles, batch.tastes, barred_rows(pool, profiles, batch.tastes), strict=True
        )
    ]
    return Picker(pool, tastes, corpus_of(batch.voted))


def _last_served(profiles: Sequence[Profile], tastes: Sequence[StoredTaste]) -> dict[int | None, dict[str, int]]:
    """For readers with more interests than assured places, the last mail in which each row had a paper."""
    crowded = {
        profile.reader_id: profile.as_of
        for profile, taste in zip(profiles, tastes, strict=True)
        if len(taste.wish_list.ranked) > profile.size - round(profile.size * profile.trending_dial / 100)
    }
    picks = told_picks().filter(delivery__subscriber__in=crowded.keys() - {None}, reason=Pick.Reason.INTEREST)
    for reader_id, as_of in crowded.items():
        if as_of:
            picks = picks.exclude(delivery__subscriber=reader_id, delivery__created_at__gte=as_of)
    served: dict[int | None, dict[str, int]] = defaultdict(dict)
    for reader_id, key, last in picks.values_list("delivery__subscriber", "reference").annotate(Max("delivery")):
        served[reader_id][key] = last
    return served


def _longest_waiting_first(taste: StoredTaste, last_served: dict[str, int]) -> list[Wish]:
    return [wish for _, wish in sorted(taste.wish_list.ranked, key=lambda pair: last_served.get(pair[0].key, 0))]
