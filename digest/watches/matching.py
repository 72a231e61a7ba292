"""Which papers a batch of watches match. The work that they share is done once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.utils import timezone

from digest.papers import word_index
from digest.papers.authors import ids_bearing, newest_first
from digest.papers.catalogue import LONGEST_LOOK_BACK
from digest.papers.embedding import process_encoder
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search import Query
from digest.papers.summaries import sentences_of
from digest.ranking.drafts import Draft, closest_sentence, embed_draft
from digest.recommend.pool_cache import NothingToPickError, can_recommend
from digest.recommend.watched import close_in_a_month, close_to_drafts, matching_in_a_month, matching_interests
from digest.sources.remarks import is_front_matter
from digest.watches.models import Watch

if TYPE_CHECKING:
    from digest.recommend.pool import Pool

Kind = Watch.Kind
BY_MEANING = (Kind.INTEREST, Kind.DRAFT)


def new_papers_for(watches: Sequence[Watch], pool: "Pool | None") -> list[list[Paper]]:
    """For each, those after its `checked_to`, best first. Without a pool, none matches by meaning."""
    texts = list({watch.text for watch in watches if watch.kind == Kind.INTEREST})
    drafts = {watch.text: draft_of(watch) for watch in watches if watch.kind == Kind.DRAFT}
    by_interest = dict(zip(texts, matching_interests(pool, texts), strict=True)) if pool and texts else {}
    by_draft = dict(zip(drafts, close_to_drafts(pool, list(drafts.values())), strict=True)) if pool and drafts else {}

    def matches_of(watch: Watch) -> list[int]:
        if watch.kind not in BY_MEANING:
            return _by_words(watch)
        ids = (by_draft if watch.kind == Kind.DRAFT else by_interest).get(watch.text, [])
        return [pk for pk in ids if pk > watch.checked_to]

    return _papers_to_tell_of(list(map(matches_of, watches)))


def last_month(watch: Watch) -> list[Paper] | None:
    """What an unsaved watch would have caught in the last four weeks; None if that cannot be told."""
    if watch.kind == Kind.CITING or (watch.kind in BY_MEANING and not can_recommend()):
        return None
    if watch.kind not in BY_MEANING:
        return _papers_to_tell_of([_by_words(watch)])[0]
    try:
        ids = close_in_a_month(draft_of(watch)) if watch.kind == Kind.DRAFT else matching_in_a_month(watch.text)
    except NothingToPickError:
        return []
    return _papers_to_tell_of([ids])[0]


def sentence_for(watch: Watch, paper: Paper) -> str:
    is_draft = watch.kind == Kind.DRAFT
    return closest_sentence(draft_of(watch), sentences_of(paper.abstract), process_encoder()) if is_draft else ""


def draft_of(watch: Watch) -> Draft:
    """It is embedded once for each model, and its vectors are kept with the watch."""
    encoder = process_encoder()
    if watch.vector_model != encoder.name:
        draft = embed_draft(watch.text, encoder)
        watch.vectors = np.concatenate([draft.whole, draft.vector]).astype("<f4").tobytes()
        watch.vector_model = encoder.name
        if watch.pk:
            Watch.objects.filter(pk=watch.pk).update(vectors=watch.vectors, vector_model=encoder.name)
    whole, vector = np.split(np.frombuffer(watch.vectors, "<f4"), 2)
    return Draft(watch.text, whole, vector)


def _by_words(watch: Watch) -> list[int]:
    if watch.kind == Kind.AUTHOR:
        ids = ids_bearing(watch.text, after=watch.checked_to)
        return [paper.pk for paper in newest_first(ids)] if ids[1:] else ids
    return word_index.with_all(Query(watch.text).phrases, word_index.MOST_READ, after=watch.checked_to)


def _papers_to_tell_of(found: Sequence[Sequence[int]]) -> list[list[Paper]]:
    recent = shown_papers().filter(listed_on__gte=timezone.now().date() - LONGEST_LOOK_BACK, is_withdrawn=False)
    papers = recent.defer("vector").in_bulk({pk for ids in found for pk in ids})
    papers = {pk: paper for pk, paper in papers.items() if not is_front_matter(paper.title, paper.key)}
    return [[papers[pk] for pk in ids if pk in papers] for ids in found]
