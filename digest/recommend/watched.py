"""All the papers that match an interest or a draft, for watches. The ranker is imported when it is first needed."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from digest.papers import word_index
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.papers.embedding import process_encoder
from digest.papers.meaning_index import meaning_index
from digest.papers.search import Query
from digest.ranking.drafts import Draft, threshold_for
from digest.recommend.eligibility import pickable_among
from digest.recommend.pool_cache import NothingToPickError, pool_in_hand
from digest.recommend.profiles import Profile
from digest.recommend.window import a_week_ago

if TYPE_CHECKING:
    from digest.recommend.pool import Pool

# From each of meaning and words. A subject with more matches in a month is no subject to watch.
MONTH_SHORTLIST = 600


def matching_interests(pool: "Pool", texts: Sequence[str]) -> list[list[int]]:
    """Ids for each, likeliest first."""
    from digest.recommend.tastes import tastes_of

    batch = tastes_of([Profile(interests=[text]) for text in texts], pool.reader)
    ids = {
        row: pool.paper_ids[pool.subjects.matches(subject, batch.examples[row]).papers].tolist()
        for row, subject in batch.subjects.items()
    }
    return [[pk for row in taste.interests.values() for pk in ids[row]] for taste in batch.tastes]


def close_to_drafts(pool: "Pool", drafts: Sequence[Draft]) -> list[list[int]]:
    """Ids for each, closest first."""
    threshold = threshold_for(pool.candidates.space.has_meaning)
    found = []
    for scores in pool.draft_scorer.scores(drafts):
        rows = (scores >= threshold).nonzero()[0]
        found.append(pool.paper_ids[rows[(-scores[rows]).argsort()]].tolist())
    return found


def month_pool(watched: str | Draft) -> "Pool":
    """The papers of the last four weeks that could match, since a pool of them all takes too long for a page."""
    from digest.recommend.early_pools import part_pool

    week = pool_in_hand(a_week_ago())
    if isinstance(watched, Draft):
        vector, phrases = watched.whole.astype(np.float16), []
    else:
        read = week.reader.read([watched])[0].wanted.spelled_out or watched
        vector, phrases = process_encoder().encode([read])[0], Query(watched).phrases
    recent = set(recent_papers(LONGEST_LOOK_BACK).values_list("pk", flat=True))
    closeness = meaning_index().closeness_to(vector)
    ids: Iterable[int] = {
        *sorted(recent, key=lambda pk: (closeness.of(pk), pk))[-MONTH_SHORTLIST:],
        *recent.intersection(word_index.with_all(phrases, MONTH_SHORTLIST)),
    }
    if not (papers := pickable_among(ids)):
        raise NothingToPickError
    return part_pool(week, papers, week.candidates.space)
