"""The papers that can be picked now, ready for the ranker, and kept between batches of readers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

import torch
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from digest.papers.catalogue import LONGEST_LOOK_BACK, recent_papers
from digest.papers.embedding import corpus_of, site_encoder
from digest.papers.fitting import catalogue_fingerprint, load_space
from digest.papers.models import Paper, Popularity
from digest.ranking.candidates import Candidates, News
from digest.ranking.documents import title_key
from digest.ranking.following import AuthorIndex, Work
from digest.ranking.method import Method
from digest.ranking.muting import MuteIndex
from digest.ranking.trending import Counts, History, trend_scores


@dataclass(frozen=True)
class Pool:
    papers: Sequence[Paper]
    candidates: Candidates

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
    def mutes(self) -> MuteIndex:
        return MuteIndex([paper.document for paper in self.papers])

    def news(self) -> News:
        """Read afresh for each batch, since votes change while the papers do not."""
        today, histories = timezone.now().date(), self._histories()
        days, trend = [paper.listed_on.toordinal() for paper in self.papers], [0.0] * len(self.papers)
        for (row, history), score in zip(histories.items(), trend_scores(list(histories.values()), today), strict=True):
            trend[row] = score
            if history.has_taken_off(today):
                days[row] = today.toordinal()
        device = self.candidates.device
        return News(torch.tensor(days, device=device), torch.tensor(trend, device=device))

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
    """Papers since that day, and older ones with votes, which may yet take off."""
    return _load_pool(first_day, timezone.now().date(), catalogue_fingerprint())


@lru_cache(maxsize=1)
def _load_pool(first_day: date, today: date, fingerprint: str) -> Pool:
    embedded = recent_papers(LONGEST_LOOK_BACK).filter(vector_model=settings.DIGEST_MODEL)
    papers = list(embedded.filter(Q(listed_on__gte=first_day) | Q(featured_on__isnull=False)).order_by("pk"))
    return Pool(papers, Candidates(corpus_of(papers), load_space(fingerprint), Method(), site_encoder().device))
