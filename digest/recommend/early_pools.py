"""Pools for a week that is not embedded yet: all its papers by words alone, and a shortlist of them with meaning."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from digest.interests.vocabulary import learn_vocabulary
from digest.papers.embedding import corpus_of, embed_papers
from digest.papers.models import FittedSpace, Paper
from digest.ranking.feature_space import fit_space
from digest.ranking.parameters import Method
from digest.recommend.pool import SitePool
from digest.recommend.readings import InterestParser, site_parser
from digest.told.window import a_week_ago

# Papers from all over the week, whose mean vector stands in for that of all.
SAMPLE = 48


def build_word_pool(papers: list[Paper], fingerprint: str) -> SitePool:
    for paper in papers:
        paper.vector = b""
    corpus = corpus_of(papers)
    parser = site_parser() if FittedSpace.objects.exists() else InterestParser(learn_vocabulary(corpus.documents))
    pool = SitePool(papers, fit_space(corpus, Method()), parser, a_week_ago(), fingerprint)
    pool.is_by_words = True
    pool.read_news()
    return pool


def shortlist_pool(by_words: SitePool, paper_ids: Collection[int]) -> SitePool:
    """A pool of these papers, embedded now. Term weights and trends stay those of the whole week."""
    sample = set(by_words.paper_ids[:: max(1, len(by_words.papers) // SAMPLE)].tolist())
    papers = embed_papers(Paper.objects.filter(pk__in={*paper_ids, *sample}).order_by("pk"))
    vectors = corpus_of([paper for paper in papers if paper.pk in sample] or papers).vectors
    mean_vector = vectors.mean(0, dtype=np.float32)
    words = by_words.matcher.space
    # So few papers cannot tell what ordinary ones have in common, beyond their words.
    background = np.pad(words.background, ((0, len(mean_vector)), (0, 0)))
    space = replace(words, mean_vector=mean_vector, background=background)
    pool = SitePool(papers, space, by_words.parser, by_words.first_day, "")
    rows = [by_words.rows_by_pk[paper.pk] for paper in papers]
    pool.days, pool.trend = by_words.days[rows], by_words.trend[rows]
    return pool
