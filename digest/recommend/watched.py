"""All the papers that match one interest or one draft, for watches. The ranker is imported when it is first needed."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from digest.papers import word_index
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.papers.embedding import process_encoder
from digest.papers.meaning_index import meaning_index
from digest.papers.search import Query
from digest.ranking import drafts
from digest.recommend.eligibility import pickable_among
from digest.recommend.pool_cache import NothingToPickError, pool_in_hand
from digest.recommend.profiles import Profile
from digest.recommend.window import a_week_ago

if TYPE_CHECKING:
    from digest.recommend.pool import Pool

# From each of meaning and words. A subject with more matches in a month is no subject to watch.
MONTH_SHORTLIST = 600


def matching_interest(pool: "Pool", text: str) -> list[int]:
    """Ids, likeliest first."""
    from digest.recommend.tastes import tastes_of

    batch = tastes_of([Profile(interests=[text])], pool.reader)
    rows = (pool.subjects.matches(subject, batch.examples[row]).papers for row, subject in batch.subjects.items())
    return [pk for own in rows for pk in pool.paper_ids[own].tolist()]


def close_to_draft(pool: "Pool", draft: str) -> list[int]:
    """Ids, closest first."""
    scores = pool.draft_scorer.scores(draft, process_encoder())
    rows = (scores >= drafts.threshold_for(pool.candidates.space.has_meaning)).nonzero()[0]
    return list(pool.paper_ids[rows[(-scores[rows]).argsort()]].tolist())


def month_pool(text: str, is_draft: bool) -> "Pool":
    """The papers of the last four weeks that could match, since a pool of them all takes too long for a page."""
    from digest.recommend.early_pools import part_pool

    week = pool_in_hand(a_week_ago())
    read = text if is_draft else week.reader.read([text])[0].wanted.spelled_out or text
    recent = set(recent_papers(LONGEST_LOOK_BACK).values_list("pk", flat=True))
    closeness = meaning_index().closeness_to(process_encoder().encode([read])[0])
    ids: Iterable[int] = {
        *sorted(recent, key=lambda pk: (closeness.of(pk), pk))[-MONTH_SHORTLIST:],
        *recent.intersection(word_index.with_all([] if is_draft else Query(text).phrases, MONTH_SHORTLIST)),
    }
    if not (papers := pickable_among(ids)):
        raise NothingToPickError
    return part_pool(week, papers, week.candidates.space)
