"""The papers that can be picked now, ready for the ranker."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import torch
from django.utils import timezone
from numpy.typing import NDArray

from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.papers.embedding import corpus_of, process_encoder
from digest.papers.models import Paper, Popularity
from digest.plumbing.memory import return_freed_memory
from digest.ranking.author_identity import AuthorIndex, Work
from digest.ranking.candidates import Candidates, News
from digest.ranking.documents import title_key
from digest.ranking.draft_scorer import DraftScorer
from digest.ranking.mentions import MentionIndex
from digest.ranking.parameters import Method
from digest.ranking.trend_scores import Counts, History, trend_scores
from digest.recommend.readings import InterestParser, site_parser
from digest.recommend.stored_space import load_space
from digest.recommend.subjects import SubjectMatcher


@dataclass
class Pool:
    papers: Sequence[Paper]
    candidates: Candidates
    first_day: date
    built_on: date
    fingerprint: str
    # Its papers are then no fair sample of the week's.
    is_shortlist: bool = False
    # Although the site has a model.
    is_by_words: bool = False
    news: News = field(init=False)

    @cached_property
    def paper_ids(self) -> NDArray[np.int64]:
        return np.array([paper.pk for paper in self.papers], np.int64)

    @cached_property
    def rows_by_pk(self) -> dict[int, int]:
        return {paper.pk: row for row, paper in enumerate(self.papers)}

    @cached_property
    def rows_by_title(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, paper in enumerate(self.papers):
            rows[title_key(paper.title)].append(row)
        return dict(rows)

    @cached_property
    def authors(self) -> AuthorIndex:
        return AuthorIndex([Work(paper.authors, paper.categories) for paper in self.papers], self.candidates.features)

    @cached_property
    def mutes(self) -> MentionIndex:
        return MentionIndex([paper.document for paper in self.papers])

    @cached_property
    def reader(self) -> InterestParser:
        return site_parser()

    @cached_property
    def subjects(self) -> SubjectMatcher:
        mean_vector = self.candidates.space.mean_vector if self.is_shortlist else None
        subjects = SubjectMatcher(self.papers, self.mutes, self.reader.vocabulary, mean_vector)
        return_freed_memory()
        return subjects

    @cached_property
    def draft_scorer(self) -> DraftScorer:
        return DraftScorer(self.candidates, corpus_of(self.papers))

    def rows_of(self, paper_ids: Iterable[int]) -> set[int]:
        """Papers that are not in the pool are left out."""
        return {self.rows_by_pk[pk] for pk in paper_ids if pk in self.rows_by_pk}

    def read_news(self) -> None:
        """Upvotes change while the papers do not."""
        today = timezone.now().date()
        histories = self._histories()
        days = [paper.listed_on.toordinal() for paper in self.papers]
        trend = [0.0] * len(self.papers)
        for (row, history), score in zip(histories.items(), trend_scores(list(histories.values()), today), strict=True):
            trend[row] = score
            if history.has_taken_off(today):
                days[row] = today.toordinal()
        for pk, renown in recent_papers(LONGEST_LOOK_BACK).filter(renown__isnull=False).values_list("pk", "renown"):
            if pk in self.rows_by_pk:
                trend[self.rows_by_pk[pk]] = max(trend[self.rows_by_pk[pk]], renown or 0)
        device = self.candidates.device
        self.news = News(torch.tensor(days, device=device), torch.tensor(trend, device=device))

    def _histories(self) -> dict[int, History]:
        counts = defaultdict(list)
        samples = Popularity.objects.filter(paper__in=recent_papers(LONGEST_LOOK_BACK)).order_by("day")
        for paper_id, day, *numbers in samples.values_list("paper_id", "day", "upvotes", "comments", "stars"):
            if paper_id in self.rows_by_pk:
                counts[self.rows_by_pk[paper_id]].append(Counts(day, *numbers))
        papers = {row: self.papers[row] for row in counts}
        return {
            row: History(paper.featured_on or paper.listed_on, "".join(paper.categories[:1]), counts[row])
            for row, paper in papers.items()
        }


def build_pool(papers: Iterable[Paper], first_day: date, today: date, fingerprint: str) -> Pool:
    """The papers are read only once the space is fitted, so that a small server need not hold both."""
    space = load_space(fingerprint)
    return_freed_memory()
    papers = list(papers)
    candidates = Candidates(corpus_of(papers), space, Method(), process_encoder().device)
    pool = Pool(papers, candidates, first_day, today, fingerprint)
    pool.read_news()
    return pool
