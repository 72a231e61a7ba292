"""Pools for a week that is not embedded yet: all its papers by words alone, and a shortlist of them with meaning."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import torch
from django.utils import timezone

from digest.interests.vocabulary import learn_vocabulary
from digest.papers.embedding import corpus_of, embed_papers, process_encoder
from digest.papers.models import FittedSpace, Paper
from digest.ranking.candidates import Candidates, News
from digest.ranking.feature_space import Space, fit_space
from digest.ranking.parameters import Method
from digest.recommend.pool import Pool
from digest.recommend.readings import InterestParser
from digest.recommend.window import a_week_ago

# Papers from all over the week, whose mean vector stands in for that of all.
SAMPLE = 48


def build_word_pool(papers: list[Paper], fingerprint: str) -> Pool:
    for paper in papers:
        paper.vector = b""
    corpus = corpus_of(papers)
    candidates = Candidates(corpus, fit_space(corpus, Method()), Method(), process_encoder().device)
    pool = Pool(papers, candidates, a_week_ago(), timezone.now().date(), fingerprint, is_by_words=True)
    if not FittedSpace.objects.exists():
        pool.reader = InterestParser(learn_vocabulary(corpus.documents))
    pool.read_news()
    return pool


def shortlist_pool(by_words: Pool, paper_ids: Collection[int]) -> Pool:
    """These papers, embedded now. Term weights and trends stay those of the whole week."""
    sample = set(by_words.paper_ids[:: max(1, len(by_words.papers) // SAMPLE)].tolist())
    papers = embed_papers(Paper.objects.filter(pk__in={*paper_ids, *sample}).order_by("pk"))
    vectors = corpus_of([paper for paper in papers if paper.pk in sample] or papers).vectors
    mean_vector = vectors.mean(0, dtype=np.float32)
    words = by_words.candidates.space
    # So few papers cannot tell what ordinary ones have in common, beyond their words.
    background = np.pad(words.background, ((0, len(mean_vector)), (0, 0)))
    space = replace(words, mean_vector=mean_vector, background=background)
    pool = part_pool(by_words, papers, space)
    rows = torch.tensor([by_words.rows_by_pk[paper.pk] for paper in papers], device=pool.candidates.device)
    pool.news = News(by_words.news.days[rows], by_words.news.trend[rows])
    return pool


def part_pool(whole: Pool, papers: list[Paper], space: Space) -> Pool:
    """Of chosen papers, which are judged by what was learned from all. It has no news."""
    candidates = Candidates(corpus_of(papers), space, Method(), whole.candidates.device)
    pool = Pool(papers, candidates, whole.first_day, whole.built_on, "", is_shortlist=True)
    pool.reader = whole.reader
    return pool
