"""All the papers that match an interest or a draft, for watches. The ranker is imported when it is first needed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from digest.papers import word_index
from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.papers.embedding import process_encoder
from digest.papers.meaning_index import meaning_index
from digest.papers.models import Paper
from digest.papers.search import Query
from digest.ranking.drafts import Draft, threshold_for
from digest.ranking.mentions import MentionIndex
from digest.recommend.eligibility import pickable_among
from digest.recommend.pool_cache import NothingToPickError, pool_in_hand
from digest.recommend.profiles import Profile
from digest.recommend.readings import InterestParser
from digest.recommend.window import a_week_ago

if TYPE_CHECKING:
    from digest.recommend.pool import Pool
    from digest.recommend.subjects import SubjectMatcher

# From each of meaning and words. A subject with more matches in a month is no subject to watch.
MONTH_SHORTLIST = 600


def matching_interests(pool: "Pool", texts: Sequence[str]) -> list[list[int]]:
    """Ids for each, likeliest first. Their vectors are stored, as those of a reader's interests are."""
    return _matching(pool.subjects, pool.reader, texts, are_kept=True)


def close_to_drafts(pool: "Pool", drafts: Sequence[Draft]) -> list[list[int]]:
    """Ids for each, closest first."""
    threshold = threshold_for(pool.candidates.space.has_meaning)
    found = []
    for scores in pool.draft_scorer.scores(drafts):
        rows = (scores >= threshold).nonzero()[0]
        found.append(pool.paper_ids[rows[(-scores[rows]).argsort()]].tolist())
    return found


def matching_in_a_month(text: str) -> list[int]:
    from digest.recommend.subjects import SubjectMatcher

    week = pool_in_hand(a_week_ago())
    read = week.reader.read([text])[0].wanted.spelled_out or text
    papers = _month_shortlist(process_encoder().encode([read])[0], Query(text).phrases)
    mentions = MentionIndex([paper.document for paper in papers])
    subjects = SubjectMatcher(papers, mentions, week.reader.vocabulary, week.candidates.space.mean_vector)
    return _matching(subjects, week.reader, [text], are_kept=False)[0]


def close_in_a_month(draft: Draft) -> list[int]:
    from digest.recommend.early_pools import part_pool

    week = pool_in_hand(a_week_ago())
    papers = _month_shortlist(draft.whole.astype(np.float16), [])
    return close_to_drafts(part_pool(week, papers, week.candidates.space), [draft])[0]


def _matching(
    subjects: "SubjectMatcher", reader: InterestParser, texts: Sequence[str], are_kept: bool
) -> list[list[int]]:
    from digest.recommend.tastes import tastes_of

    batch = tastes_of([Profile(interests=[text]) for text in texts], reader, are_kept)
    ids = {
        row: [subjects.papers[place].pk for place in subjects.matches(subject, batch.examples[row]).papers]
        for row, subject in batch.subjects.items()
    }
    return [[pk for row in taste.interests.values() for pk in ids[row]] for taste in batch.tastes]


def _month_shortlist(vector: NDArray[np.float16], phrases: Sequence[str]) -> list[Paper]:
    """The papers of the last four weeks that could match, since a pool of them all takes too long for a page."""
    recent = set(recent_papers(LONGEST_LOOK_BACK).values_list("pk", flat=True))
    closeness = meaning_index().closeness_to(vector)
    ids = {
        *sorted(recent, key=lambda pk: (closeness.of(pk), pk))[-MONTH_SHORTLIST:],
        *recent.intersection(word_index.with_all(phrases, MONTH_SHORTLIST)),
    }
    if not (papers := pickable_among(ids)):
        raise NothingToPickError
    return papers
