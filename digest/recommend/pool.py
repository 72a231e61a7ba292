"""The papers that can be picked now, ready for the matcher and the ranker."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

import numpy as np
from django.conf import settings
from django.utils import timezone

from digest.matching.paper_index import Mask
from digest.papers.catalogue import WEEK, last_day_with_papers, papers_in_reach
from digest.papers.embedding import process_encoder
from digest.papers.models import Paper, Popularity
from digest.picking.pools import Pool
from digest.plumbing.memory import return_freed_memory
from digest.ranking.feature_space import Space
from digest.ranking.parameters import Method
from digest.ranking.trend_scores import Counts, History, trend_scores
from digest.recommend.packed_papers import PackedPapers
from digest.recommend.readings import InterestParser, site_parser
from digest.recommend.stored_space import load_space


class SitePool(Pool):
    # The site has a model, but these papers are not embedded yet.
    is_by_words = False

    def __init__(
        self, papers: Iterable[Paper], space: Space, parser: InterestParser, first_day: date, fingerprint: str
    ) -> None:
        self.papers = papers if isinstance(papers, PackedPapers) else PackedPapers(papers)
        self.parser = parser
        self.first_day = first_day
        self.built_on = timezone.now().date()
        self.fingerprint = fingerprint
        self.paper_ids = np.array(self.papers.column("id"), np.int64)
        self.rows_by_pk = {pk: row for row, pk in enumerate(self.papers.column("id"))}
        self._listed_on = np.array([day.toordinal() for day in self.papers.column("listed_on")], np.int64)
        self.stored_at = np.array([moment.timestamp() for moment in self.papers.column("stored_at")])
        # By row, the first day and the field of each paper that has upvotes.
        self._debuts: dict[int, tuple[date, str]] = {}
        is_recent = self.listed_since(last_day_with_papers() - WEEK)
        device = process_encoder().device
        super().__init__(
            self.papers.corpus, is_recent, space, parser.vocabulary, settings.DIGEST_MODEL, Method(), device
        )

    def listed_since(self, day: date) -> Mask:
        return self._listed_on >= day.toordinal()

    def rows_of(self, paper_ids: Iterable[int]) -> set[int]:
        """The pool's rows for these papers. Papers that are not in the pool are left out."""
        return {self.rows_by_pk[pk] for pk in paper_ids if pk in self.rows_by_pk}

    def read_news(self) -> None:
        """Refresh each paper's trend, and count those that have taken off as today's.

        Upvotes change while the papers do not.
        """
        histories = self._histories()
        # The last day that has counts, so that the clock alone changes nobody's picks.
        today = max((history.counts[-1].day for history in histories.values()), default=date.min)
        days = self._listed_on.copy()
        trend = np.zeros(len(self.papers), np.float32)
        for (row, history), score in zip(histories.items(), trend_scores(list(histories.values()), today), strict=True):
            trend[row] = score
            if history.has_taken_off(today):
                days[row] = today.toordinal()
        for pk, renown in papers_in_reach().filter(renown__isnull=False).values_list("pk", "renown"):
            if pk in self.rows_by_pk:
                trend[self.rows_by_pk[pk]] = max(trend[self.rows_by_pk[pk]], renown or 0)
        self.days, self.trend = days, trend

    def _histories(self) -> dict[int, History]:
        counts = defaultdict(list)
        samples = Popularity.objects.filter(paper__in=papers_in_reach()).order_by("day")
        for paper_id, day, *numbers in samples.values_list("paper_id", "day", "upvotes", "comments", "stars"):
            if paper_id in self.rows_by_pk:
                counts[self.rows_by_pk[paper_id]].append(Counts(day, *numbers))
        for row in counts.keys() - self._debuts.keys():
            paper = self.papers[row]
            self._debuts[row] = paper.featured_on or paper.listed_on, "".join(paper.categories[:1])
        return {row: History(*self._debuts[row], own) for row, own in counts.items()}


def build_pool(papers: Iterable[Paper], first_day: date, fingerprint: str) -> SitePool:
    """Build a pool of these papers, with their trends.

    The papers are read only once the space is fitted, so that a small server need not hold both.
    """
    space = load_space(fingerprint)
    return_freed_memory()
    pool = SitePool(papers, space, site_parser(), first_day, fingerprint)
    pool.read_news()
    return pool
