"""Each reader's papers: match their wishes, leave out what they must not get, and rank the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from digest.matching.matched_words import matched_words
from digest.matching.matcher import Matches
from digest.matching.wishes import Wish
from digest.picking.near_matches import match_with_near, takes_likes
from digest.picking.pools import Pool
from digest.ranking.batch_ranker import Ranker, Reason
from digest.ranking.documents import Corpus, Document, title_key
from digest.ranking.features import Features, concatenate, featurise
from digest.ranking.packed_readers import ReaderRows, pack
from digest.text.queries import Query


@dataclass
class Taste:
    """What one reader wants of a pool."""

    # Where places are too few for all, the earlier ones get them.
    wishes: Sequence[Wish] = ()
    never: Sequence[Query] = ()
    # A row of the voted-on papers, and a weight that is negative for a dislike.
    votes: Sequence[tuple[int, float]] = ()
    # The rows of the pool, and the keys of the titles, that they must not get.
    barred: Collection[int] = ()
    known_titles: Collection[str] = ()
    # Rows that reach them in another way. These count as matches, and take no place.
    coming: Collection[int] = ()
    first_day: int = 0
    size: int = 10
    dial: float = 0
    # They follow something that is not ranked, so they get no trending papers for want of wishes.
    follows_more: bool = False
    # Trending papers of any field fill the places that their likes leave.
    follows_trends: bool = False


class Choice(NamedTuple):
    # A row of the pool.
    paper: int
    score: float
    reason: Reason
    # The wish's name, or the liked paper's title.
    because_of: str
    matched_words: str
    # The wish, or the liked paper's row among the voted-on papers.
    origin: Wish | int = -1


@dataclass
class Picker:
    pool: Pool
    tastes: Sequence[Taste]
    # The papers that were voted on.
    voted: Corpus
    _barred: list[set[int]] = field(init=False)

    def __post_init__(self) -> None:
        wishes = list(dict.fromkeys(wish for taste in self.tastes for wish in taste.wishes))
        liking = (taste for taste in self.tastes if any(weight > 0 for _, weight in taste.votes))
        with_likes = {wish for taste in liking for wish in taste.wishes if takes_likes(wish)}
        self._matches, self._near = match_with_near(self.pool.matcher, wishes, with_likes)
        self._examples = {wish: wish.example for wish in wishes if wish.example}
        self._example_rows = {wish: row for row, wish in enumerate(self._examples, len(self.voted))}
        rows_with = cache(lambda query: np.flatnonzero(self.pool.matcher.index.select(query)).tolist())
        self._barred = [
            {
                *taste.barred,
                *(row for title in taste.known_titles for row in self.pool.rows_by_title.get(title, ())),
            }.union(*map(rows_with, taste.never))
            for taste in self.tastes
        ]

    def matches_for(self, reader: int) -> list[NDArray[np.int64]]:
        """For each wish of that reader, all the rows that match it and that they may get, the strongest first."""
        may_get = self.pool.days >= self.tastes[reader].first_day
        may_get[list(self._barred[reader])] = False
        found = (self._matches[wish].papers for wish in self.tastes[reader].wishes)
        return [papers[may_get[papers]] for papers in found]

    def choose(self, top: int | None = None) -> list[list[Choice]]:
        """What each reader's digest would hold. With `top`, so many papers instead, by relevance with matches first."""
        ranker = self.ranker(self.reader_rows())
        picks = ranker.pick(self.pool.news) if top is None else ranker.by_relevance(top, self.pool.news)
        sources: list[Document | Wish] = [*self.voted.documents, *self._examples]
        documents = self.pool.corpus.documents
        words_of = cache(lambda wish, row: matched_words(wish, documents[row], self.pool.matcher.vocabulary))
        chosen: list[list[Choice]] = [[] for _ in self.tastes]
        for own, taste, *columns in zip(chosen, self.tastes, *(part.tolist() for part in picks.parts), strict=True):
            for row, number, example, score in zip(*columns, strict=True):
                if row < 0:
                    break
                reason = Reason(number)
                source = (
                    self.followed(taste)[row] if reason == Reason.AUTHOR else sources[example] if example >= 0 else None
                )
                if isinstance(source, Wish):
                    words = words_of(source, row) if top is None else ""
                    own.append(Choice(row, score, reason, source.name, words, source))
                else:
                    own.append(Choice(row, score, reason, source.title if source else "", "", example))
        return chosen

    def reader_rows(self) -> list[ReaderRows]:
        return [
            ReaderRows(
                interests=list(dict.fromkeys(self._example_rows[wish] for wish in taste.wishes if wish.example)),
                votes=taste.votes,
                excluded=[*barred, *taste.coming],
                followed=list(self.followed(taste)),
                first_day=taste.first_day,
                size=taste.size,
                dial=taste.dial,
                follows_something=bool(taste.wishes) or taste.follows_more,
                follows_trends=taste.follows_trends,
            )
            for taste, barred in zip(self.tastes, self._barred, strict=True)
        ]

    def ranker(self, readers: Sequence[ReaderRows]) -> Ranker:
        vectors = np.array([wish.vector for wish in self._examples], np.float16)
        examples = [self.voted_features(), self._featurise(Corpus(list(self._examples.values()), vectors))]
        matches = {row: self._strengths(self._matches[wish]) for wish, row in self._example_rows.items()}
        near = {self._example_rows[wish]: self._strengths(found) for wish, found in self._near.items()}
        packed = pack(readers, self.pool.matcher.device)
        return Ranker(self.pool.candidates, concatenate(examples), packed, matches, near, self.pool.vote_rules)

    def followed(self, taste: Taste) -> dict[int, Wish]:
        """The rows by the reader's authors, each with its author. Each author has one paper before any has two."""
        authors = (wish for wish in taste.wishes if wish.author)
        papers = [
            (-strength, place, row, wish)
            for wish in authors
            for place, (row, strength) in enumerate(
                zip(self._matches[wish].papers.tolist(), self._matches[wish].strengths.tolist(), strict=True)
            )
        ]
        followed: dict[int, Wish] = {}
        for *_, row, wish in sorted(papers, key=lambda paper: paper[:2]):
            followed.setdefault(row, wish)
        return followed

    def voted_features(self) -> Features:
        """Most votes are on papers that were sent lately, whose features the pool has."""
        rows = np.array([self._row_of_vote(place) for place in range(len(self.voted))], np.int64)
        places = torch.from_numpy(rows).to(self.pool.matcher.device)
        features = self.pool.candidates.features[places]
        others = self._featurise(self.voted.take(np.flatnonzero(rows < 0).tolist()))
        for whole, part in zip(features.parts, others.parts, strict=True):
            whole[places < 0] = part
        return features

    def _strengths(self, found: Matches) -> torch.Tensor:
        strengths = np.zeros(len(self.pool.corpus), np.float16)
        strengths[found.papers] = found.strengths
        return torch.from_numpy(strengths)

    def _row_of_vote(self, place: int) -> int:
        """The row of the pool that has that voted-on paper's very text and vector, or -1."""
        voted = self.voted.documents[place]
        for row in self.pool.rows_by_title.get(title_key(voted.title), ()):
            own = self.pool.corpus.documents[row]
            is_same = (own.text, own.categories) == (voted.text, voted.categories)
            if is_same and np.array_equal(self.pool.corpus.vectors[row], self.voted.vectors[place]):
                return row
        return -1

    def _featurise(self, corpus: Corpus) -> Features:
        candidates = self.pool.candidates
        if not corpus:
            return candidates.features.none()
        # A pool may go by words alone while the examples have vectors.
        corpus = Corpus(corpus.documents, corpus.vectors[:, : len(candidates.space.mean_vector)])
        return featurise(corpus, candidates.space, candidates.method, candidates.device)
