"""The papers that can be picked now, ready for the ranker, and kept between batches of readers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import torch
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from digest.editions import shelf
from digest.editions.due import OVERLAP
from digest.memory import return_freed_memory
from digest.papers.catalogue import LONGEST_LOOK_BACK, WEEK, recent_papers
from digest.papers.embedding import corpus_of, process_encoder
from digest.papers.filing import is_uncategorised
from digest.papers.fitting import catalogue_fingerprint, load_space
from digest.papers.models import Paper, Popularity
from digest.ranking.candidates import Candidates, News
from digest.ranking.documents import title_key
from digest.ranking.following import AuthorIndex, Work
from digest.ranking.homes import Filed
from digest.ranking.mentions import CategoryIndex, MentionIndex
from digest.ranking.method import Method
from digest.ranking.trending import Counts, History, trend_scores
from digest.sources.remarks import is_front_matter


@dataclass
class Pool:
    papers: Sequence[Paper]
    candidates: Candidates
    first_day: date
    built_on: date
    fingerprint: str
    news: News = field(init=False)
    _filed: dict[tuple[str, ...], torch.Tensor] = field(default_factory=dict, init=False)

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
    def categories(self) -> CategoryIndex:
        return CategoryIndex([paper.document for paper in self.papers])

    @cached_property
    def _filed_without_a_home(self) -> torch.Tensor:
        filed = [Filed.UNKNOWN if is_uncategorised(paper) else Filed.ELSEWHERE for paper in self.papers]
        return torch.tensor(filed, dtype=torch.int8, device=self.candidates.device)

    def filed(self, home: tuple[str, ...]) -> torch.Tensor:
        """Where each paper stands to these categories."""
        if home not in self._filed:
            filed = self._filed_without_a_home.clone()
            filed[list(set().union(*map(self.categories.in_category, home)))] = Filed.HOME
            self._filed[home] = filed
        return self._filed[home]

    def read_news(self) -> None:
        """Votes change while the papers do not."""
        today, histories = timezone.now().date(), self._histories()
        days, trend = [paper.listed_on.toordinal() for paper in self.papers], [0.0] * len(self.papers)
        for (row, history), score in zip(histories.items(), trend_scores(list(histories.values()), today), strict=True):
            trend[row] = score
            if history.has_taken_off(today):
                days[row] = today.toordinal()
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


def current_pool(first_day: date) -> Pool:
    """Papers since that day at least, and older ones with votes, which may yet take off."""
    with shelf.building:
        today, fingerprint = timezone.now().date(), catalogue_fingerprint()
        # As far back as a weekly reader needs, so that one pool serves nearly all.
        usual_day, pool = today - WEEK - OVERLAP, shelf.pool
        if pool is None or (pool.built_on, pool.fingerprint) != (today, fingerprint) or pool.first_day > first_day:
            # Pages go on using the old one meanwhile, unless a small server would lack room for both.
            if pool and min(first_day, pool.first_day) < usual_day - WEEK:
                pool = shelf.pool = None
            pool = _build(min(first_day, usual_day), today, fingerprint)
            pool.read_news()
            shelf.pool = pool
            return_freed_memory()
        else:
            pool.read_news()
        return pool


def _build(first_day: date, today: date, fingerprint: str) -> Pool:
    space = load_space(fingerprint)
    return_freed_memory()
    embedded = recent_papers(LONGEST_LOOK_BACK).filter(vector_model=settings.DIGEST_MODEL)
    wanted = embedded.filter(Q(listed_on__gte=first_day) | Q(featured_on__isnull=False), is_withdrawn=False)
    papers = [paper for paper in wanted.order_by("pk").iterator() if not is_front_matter(paper.title)]
    candidates = Candidates(corpus_of(papers), space, Method(), process_encoder().device)
    return Pool(papers, candidates, first_day, today, fingerprint)
