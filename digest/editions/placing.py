"""Where one paper stands for one reader, by the ranker that makes their digests."""

from dataclasses import dataclass, replace
from datetime import date

from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.models import Edition, Pick
from digest.editions.picking import profiles_of, ranker_for
from digest.editions.pool import Pool, current_pool
from digest.editions.profiles import Tastes, load_tastes
from digest.papers.models import Paper
from digest.ranking.readers import Profile
from digest.rendering.environment import counted


@dataclass(frozen=True)
class Placing:
    # None for a reader without interests or likes.
    rank: int | None
    among: int
    is_picked: bool
    verdict: str


def place(reader: Subscriber, paper: Paper, edition: Edition | None, first_day: date) -> Placing | None:
    """Among the papers of that edition or, without one, of the next. None if it is not embedded yet."""
    pool, tastes = current_pool(first_day), load_tastes([reader])
    if (row := pool.rows_by_pk.get(paper.pk)) is None:
        return None
    [profile], _ = profiles_of(pool, tastes, [reader], [first_day])
    until = edition.created_at if edition else timezone.now()
    rivals = {place for place, one in enumerate(pool.papers) if one.listed_on >= first_day and one.stored_at <= until}
    # What that edition and later ones held was still to be had then.
    since = Pick.objects.filter(edition__subscriber=reader, edition__created_at__gte=until)
    sent = [pool.rows_by_pk[pk] for pk in since.values_list("paper", flat=True) if pk in pool.rows_by_pk]
    rivals = (rivals - (set(profile.excluded) - set(sent))) | {row}
    profile = _only(profile, rivals, pool)
    ranker = ranker_for(pool, tastes, [profile])
    has_taste = bool(profile.interests) or any(weight > 0 for _, weight in profile.votes)
    rank = ranker.rank(len(rivals))[0].tolist().index(row) + 1 if has_taste else None
    picked = [place for place in ranker.pick(pool.news).papers[0].tolist() if place >= 0]
    verdict = _verdict(pool, tastes, profile, row, picked, edition is None)
    return Placing(rank, len(rivals), row in picked, verdict)


def _only(profile: Profile, rows: set[int], pool: Pool) -> Profile:
    return replace(profile, excluded=[row for row in range(len(pool.papers)) if row not in rows])


def _verdict(pool: Pool, tastes: Tastes, profile: Profile, row: int, picked: list[int], is_to_come: bool) -> str:
    if row in picked:
        return "As things stand, it will be in it." if is_to_come else "Today it would be picked, but then it was not."
    groups = pool.candidates.duplicate_groups.tolist()
    if twin := next((pool.papers[place] for place in picked if groups[place] == groups[row]), None):
        return f"It says nearly the same as “{twin.title}”, which takes its place."
    alone = replace(_only(profile, {row}, pool), dial=0)
    if row not in ranker_for(pool, tastes, [alone]).pick(pool.news).papers[0].tolist():
        has_taste = profile.interests or profile.votes
        return "It is not a close match for any of them, and we do not pad." if has_taste else "It has no upvotes."
    shared = ", some of which can go to what is trending" if round(profile.dial * profile.size) else ""
    return f"It could be picked, but others come first for your {counted(profile.size, 'place')}{shared}."
