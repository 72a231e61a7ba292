"""Ask the ranker for a batch of readers, and turn its answer into picks with reasons."""

from collections.abc import Sequence
from datetime import date

from accounts.models import Subscriber
from digest.editions.models import Pick
from digest.editions.pool import Pool, current_pool
from digest.editions.profiles import Taste, Tastes, load_tastes
from digest.papers.embedding import corpus_of
from digest.papers.marks import hidden_ids
from digest.papers.models import Embedded
from digest.ranking.features import Features, featurise
from digest.ranking.following import Work
from digest.ranking.ranker import Ranker, Reason
from digest.ranking.readers import Profile, pack

_REASONS = {int(reason): Pick.Reason[reason.name] for reason in Reason}


def pick_for(readers: Sequence[Subscriber], first_days: Sequence[date]) -> dict[int, list[Pick]]:
    """Unsaved picks for each reader, from papers listed since their first day."""
    return pick_from(current_pool(min(first_days)), load_tastes(readers), readers, first_days)


def pick_from(
    pool: Pool, tastes: Tastes, readers: Sequence[Subscriber], first_days: Sequence[date]
) -> dict[int, list[Pick]]:
    profiles, followed = profiles_of(pool, tastes, readers, first_days)
    found = ranker_for(pool, tastes, profiles).pick(pool.news)
    picks: dict[int, list[Pick]] = {reader.pk: [] for reader in readers}
    for reader_id, *lists in zip(
        picks, found.papers.tolist(), found.reasons.tolist(), found.because_of.tolist(), strict=True
    ):
        for position, (row, reason, label) in enumerate(zip(*lists, strict=True), 1):
            if row < 0:
                break
            because_of = tastes.library[label].title if label >= 0 else ""
            because_of = followed[reader_id][row] if reason == Reason.AUTHOR else because_of
            picks[reader_id].append(
                Pick(paper_id=pool.papers[row].pk, position=position, reason=_REASONS[reason], because_of=because_of)
            )
    return picks


def profiles_of(
    pool: Pool, tastes: Tastes, readers: Sequence[Subscriber], first_days: Sequence[date]
) -> tuple[list[Profile], dict[int, dict[int, str]]]:
    """With them, each reader's papers by authors they follow."""
    followed, hidden = _followed_papers(pool, tastes.by_reader), pool.rows_by_pk.keys() & set(hidden_ids())
    profiles = [
        _profile(reader, tastes.by_reader[reader.pk], list(followed[reader.pk]), first_day, pool, hidden)
        for reader, first_day in zip(readers, first_days, strict=True)
    ]
    return profiles, followed


def ranker_for(pool: Pool, tastes: Tastes, profiles: Sequence[Profile]) -> Ranker:
    homes = {row: pool.filed(home) for row, home in tastes.homes.items() if home}
    return Ranker(pool.candidates, _featurise(tastes.library, pool), pack(profiles, pool.candidates.device), homes)


def _profile(
    reader: Subscriber, taste: Taste, followed: list[int], first_day: date, pool: Pool, hidden: set[int]
) -> Profile:
    excluded = [pool.rows_by_pk[pk] for pk in taste.known_papers | hidden if pk in pool.rows_by_pk]
    excluded += [row for title in taste.known_titles for row in pool.rows_by_title.get(title, ())]
    excluded += [row for mute in reader.mutes for row in pool.mutes.rows(mute)]
    return Profile(
        interests=list(taste.interests.values()),
        votes=taste.votes,
        excluded=excluded,
        followed=followed,
        first_day=first_day.toordinal(),
        size=reader.papers_per_digest,
        dial=reader.trending_dial / 100,
    )


def _followed_papers(pool: Pool, tastes: dict[int, Taste]) -> dict[int, dict[int, str]]:
    """For each reader, the rows of papers by authors they follow, with the author's name."""
    found: dict[int, dict[int, str]] = {reader_id: {} for reader_id in tastes}
    follows = [follow for taste in tastes.values() for follow in taste.follows if pool.authors.has(follow.name)]
    sources = _featurise(follows, pool)
    for place, follow in enumerate(follows):
        rows = pool.authors.papers_by(follow.name, Work(follow.authors, follow.categories), sources, place)
        found[follow.subscriber_id].update(dict.fromkeys(rows, follow.name))
    return found


def _featurise(rows: Sequence[Embedded], pool: Pool) -> Features:
    candidates = pool.candidates
    if not rows:
        return candidates.features.none()
    return featurise(corpus_of(rows), candidates.space, candidates.method, candidates.device)
