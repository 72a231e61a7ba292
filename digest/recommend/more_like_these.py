"""The papers of the whole catalogue that are like a collection's: those that would match it as a row, and the next."""

from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from django.utils import timezone

from digest.errors import OperatorError
from digest.feedback.models import Vote
from digest.papers.catalogue import unembedded, week_progress
from digest.papers.embedding import corpus_of, process_encoder
from digest.papers.meaning_index import meaning_index
from digest.papers.models import Embedded, Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search import is_meaning_starting
from digest.papers.word_index import index_of
from digest.ranking.documents import title_hash
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.parameters import Method
from digest.reading_list.models import Collection
from digest.recommend import pool_cache
from digest.recommend.collected_papers import Contents, contents_of
from digest.recommend.never_shown import rules_anything_out
from digest.recommend.wish_lists import lists_of_readers
from digest.text.queries import AnyOf

if TYPE_CHECKING:
    from digest.matching.likeness import Likeness
    from digest.ranking.feature_space import Space

# So many of the papers that are nearest in meaning are read for their words too, which takes most of the time.
SHORTLIST = 200
# A loose collection has few matches, yet its next papers are mostly on its subject. They fill the list to so many.
FILLED_TO = 20
SHARE_OF_THRESHOLD = 0.75
NO_MODEL = "This site compares papers by their words alone, so it cannot look through all of them for a collection."
STARTING = "The site has just started, and is loading its papers. Try again in a minute."
MODEL_FAILED = "The model that compares papers could not be loaded. Try again later."


class CannotCompareError(Exception):
    """Its text tells the reader why."""


@dataclass(frozen=True)
class Alike:
    paper: Paper
    # A paper of the collection, or the copy of one.
    most_like: Embedded
    # Whether a row that follows the collection would match it.
    is_match: bool


@dataclass(frozen=True)
class MoreLikeThese:
    # The matches come first, and each part has its best first.
    found: list[Alike] = field(default_factory=list)
    # How many papers the collection has, and how many of those were compared.
    collected: int = 0
    read: int = 0
    # Papers of the catalogue that cannot be found until they are embedded.
    unembedded: int = 0


def more_like_these(collection: Collection) -> MoreLikeThese:
    """Raises CannotCompareError."""
    if not collection.collected.exists():
        return MoreLikeThese()
    space = _space()
    contents = contents_of([collection.pk])[collection.pk]
    if not contents.read:
        return MoreLikeThese()
    waiting = unembedded(Paper.objects.all()).count()
    found = _like(contents, collection, space) if space else []
    return MoreLikeThese(found, contents.count, len(contents.read), waiting)


def _like(contents: Contents, collection: Collection, space: "Space") -> list[Alike]:
    from digest.matching.likeness import Likeness

    likeness = Likeness(contents.papers, space, Method())
    papers = _shortlist(likeness, contents, collection)
    if not papers:
        return []
    corpus = corpus_of(papers)
    wording = space.wording(corpus.documents, Method())
    values = likeness.of(wording, corpus.vectors)
    matching, _ = likeness.matches(values, corpus.documents)
    near, _ = likeness.matches(values, corpus.documents, SHARE_OF_THRESHOLD * likeness.threshold)
    rows = list(dict.fromkeys([*matching.tolist(), *near.tolist()]))
    nearest = likeness.most_like(wording[rows], corpus.vectors[rows])
    found = [
        Alike(papers[row], contents.read[place], row in matching) for row, place in zip(rows, nearest, strict=True)
    ]
    return [one for number, one in enumerate(_wanted(found, collection)) if one.is_match or number < FILLED_TO]


def _shortlist(likeness: "Likeness", contents: Contents, collection: Collection) -> list[Paper]:
    index = meaning_index()
    dislikes = Vote.objects.filter(subscriber=collection.subscriber_id, liked=False)
    # In this order an index passes over the likes, whose rows are large.
    disliked = list(dislikes.order_by("created_at").values_list("paper", "title"))
    known = np.array([*contents.paper_ids, *(pk for pk, _ in disliked if pk)], np.int64)
    ids: set[int] = set()
    for middle, count in zip(likeness.middles, likeness.shares_of(SHORTLIST), strict=True):
        closeness = index.near(middle)
        closeness.cosines[known[known < len(closeness.cosines)]] = 0
        ids.update(closeness.nearest(count, floor=0.01))
    titles = {title_hash(title) for pk, title in disliked if not pk}
    papers = shown_papers().in_bulk(ids).values()
    return [
        paper
        for paper in sorted(papers, key=lambda paper: paper.pk)
        if paper.vector_model == index.model
        and not (paper.is_withdrawn or paper.is_front_matter or paper.title_hash in titles)
    ]


def _wanted(found: list[Alike], collection: Collection) -> list[Alike]:
    """Those that "Never show me" does not rule out."""
    reader = collection.subscriber
    if not (found and rules_anything_out(reader)):
        return found
    never = AnyOf(lists_of_readers([reader.pk])[reader.pk].never)
    return list(compress(found, ~index_of([one.paper for one in found]).select(never)))


def _space() -> "Space | None":
    """The term weights that a followed collection is matched by; None if the catalogue has nothing to compare."""
    if settings.DIGEST_MODEL == WORDS_ALONE:
        raise CannotCompareError(NO_MODEL)
    if is_meaning_starting() or (pool_cache.pool is None and pool_cache.building.locked()):
        raise CannotCompareError(STARTING)
    try:
        process_encoder()
    except OperatorError as error:
        raise CannotCompareError(MODEL_FAILED) from error
    if pool_cache.pool is None and (progress := week_progress()).is_far_behind:
        raise CannotCompareError(f"{progress}. Try again in a few minutes.")
    if not meaning_index().blocks:
        return None
    try:
        return pool_cache.pool_in_hand(timezone.now().date()).matcher.space
    except pool_cache.NothingToPickError:
        from digest.recommend.stored_space import catalogue_fingerprint, load_space

        return load_space(catalogue_fingerprint())
