"""The papers that a judge grades for each typed subject."""

from collections.abc import Sequence

from digest.recommend.pool_cache import current_pool
from digest.recommend.profiles import Profile
from digest.recommend.wish_lists import embed_wishes, wish_lists
from digest.told.window import a_week_ago


def candidates_for(profiles: Sequence[Profile]) -> list[dict[str, list[int]]]:
    """For each profile's subjects, by their text, the ids of the likeliest papers. Sharers get the same ones."""
    pool = current_pool(a_week_ago())
    whole_lists = wish_lists(profiles, pool.parser)
    lists = [[(row, wish) for row, wish in own.rows if row.is_judged and wish.subject] for own in whole_lists]
    wishes = list(dict.fromkeys(wish for own in lists for _, wish in own))
    embed_wishes([pair for own in lists for pair in own], set(wishes))
    ids = dict(zip(wishes, (pool.paper_ids[rows].tolist() for rows in pool.matcher.candidates(wishes)), strict=True))
    return [{wish.name: ids[wish] for _, wish in own} for own in lists]
