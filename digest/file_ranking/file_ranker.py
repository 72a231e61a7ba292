"""The production ranker on files, with no database."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

import torch
from torch import Tensor

from digest.errors import OperatorError
from digest.file_ranking.reader_file import FileReader
from digest.interests.matcher import Matcher, excluded_by
from digest.interests.paper_index import PaperIndex
from digest.interests.reading import Reading, read_interests
from digest.interests.rules import rule_for
from digest.interests.translation import translator_for
from digest.interests.vocabulary import learn_vocabulary
from digest.ranking.batch_ranker import Ranker
from digest.ranking.candidates import Candidates, News
from digest.ranking.documents import Corpus, Document, title_key
from digest.ranking.draft_scorer import DraftScorer
from digest.ranking.drafts import embed_draft, threshold_for
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.feature_space import fit_space
from digest.ranking.features import Features, concatenate, featurise
from digest.ranking.packed_readers import ReaderRows, pack
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

READERS_A_ROUND = 2_000
VOCABULARY_SAMPLE = 30_000


class FileRanker:
    """`library` and `candidates` are papers by id."""

    def __init__(
        self,
        library: Mapping[str, Document],
        candidates: Mapping[str, Document],
        cache: VectorCache,
        method: Method,
        multilingual_model: str = WORDS_ALONE,
    ) -> None:
        if not candidates:
            raise OperatorError("There are no candidates. Give a file with a paper a line.")
        self.cache = cache
        self.method = method
        self.ids = list(candidates)
        self.translator = translator_for(multilingual_model)
        self.corpus = Corpus(list(candidates.values()), cache.vectors(candidates))
        self.candidates = Candidates(self.corpus, fit_space(self.corpus, method), method, cache.device)
        # A like may also name a candidate.
        self.papers = {**candidates, **library}
        self.rows: dict[str, int] = {}
        self.examples = self.candidates.features.none()
        self.rows_by_id = {paper_id: row for row, paper_id in enumerate(candidates)}
        self.rows_by_title = defaultdict(list)
        for row, document in enumerate(candidates.values()):
            self.rows_by_title[title_key(document.title)].append(row)
        self.copies: dict[str, list[int]] = {}

    @cached_property
    def matcher(self) -> Matcher:
        """The library stands in for a site's catalogue, to show how words are spelled."""
        vocabulary = learn_vocabulary(list(islice(self.papers.values(), VOCABULARY_SAMPLE)))
        return Matcher(PaperIndex(self.corpus), vocabulary, rule_for(self.cache.model))

    @cached_property
    def draft_scorer(self) -> DraftScorer:
        return DraftScorer(self.candidates, self.corpus)

    def readings_of(self, reader: FileReader) -> list[Reading]:
        return read_interests(reader.interests, self.matcher.vocabulary, self.translator) if reader.interests else []

    def rank(
        self, readers: Iterator[FileReader], top: int, as_digest: bool = False
    ) -> Iterator[tuple[FileReader, list[str]]]:
        """With `as_digest`, only the papers that a digest of that size would hold."""
        while some := list(islice(readers, READERS_A_ROUND)):
            self._add_papers({paper for reader in some for paper in (*reader.liked, *reader.disliked)})
            readings = [self.readings_of(reader) for reader in some]
            distinct = dict.fromkeys(one for own in readings for one in own if not one.is_exclusion)
            rows = {reading: len(self.examples) + place for place, reading in enumerate(distinct)}
            examples, matches = self._with_interests(rows)
            profiles = [self._rows_of(*pair, rows, top, as_digest) for pair in zip(some, readings, strict=True)]
            ranker = Ranker(self.candidates, examples, pack(profiles, self.candidates.device), matches)
            no_news = torch.zeros(len(self.candidates), device=self.candidates.device)
            ranked = ranker.pick(News(no_news, no_news)).papers if as_digest else ranker.rank(top)
            for reader, own in zip(some, ranked.tolist(), strict=True):
                closest = self._closest_to(reader.draft, as_digest)[:top] if reader.draft else own
                yield reader, [self.ids[row] for row in closest if row >= 0]

    def _closest_to(self, draft: str, only_close: bool) -> list[int]:
        [scores] = self.draft_scorer.scores([embed_draft(draft, self.cache.encoder())])
        rows = (-scores).argsort(kind="stable")
        is_close = scores[rows] >= threshold_for(self.candidates.space.has_meaning)
        return list((rows[is_close] if only_close else rows).tolist())

    def _with_interests(self, rows: Mapping[Reading, int]) -> tuple[Features, dict[int, Tensor]]:
        """The examples with these interests after them, and each interest's matches."""
        if not rows:
            return self.examples, {}
        texts = [reading.wanted.spelled_out for reading in rows]
        typed = Corpus([Document(text) for text in texts], self.cache.encoder().encode(texts))
        matches = {
            row: torch.from_numpy(self.matcher.matches(reading, vector).spread_over(len(self.ids)))
            for (reading, row), vector in zip(rows.items(), typed.vectors, strict=True)
        }
        return concatenate([self.examples, self._featurise(typed)]), matches

    def _add_papers(self, wanted: set[str]) -> None:
        new = {key: self.papers[key] for key in sorted(wanted - self.rows.keys())}
        if not new:
            return
        for key, document in new.items():
            self.rows[key] = len(self.rows)
            same_id = [self.rows_by_id[key]] if key in self.rows_by_id else []
            self.copies[key] = same_id + self.rows_by_title.get(title_key(document.title), [])
        self.examples = concatenate(
            [self.examples, self._featurise(Corpus(list(new.values()), self.cache.vectors(new)))]
        )

    def _featurise(self, corpus: Corpus) -> Features:
        return featurise(corpus, self.candidates.space, self.method, self.candidates.device)

    def _rows_of(
        self, reader: FileReader, readings: list[Reading], rows: Mapping[Reading, int], top: int, as_digest: bool
    ) -> ReaderRows:
        votes = dict.fromkeys(reader.liked, 1.0) | dict.fromkeys(reader.disliked, -1.0)
        excluded = [row for key in votes for row in self.copies[key]]
        for reading in readings:
            if as_digest and reading.is_exclusion:
                excluded += excluded_by(reading, self.matcher.index).nonzero()[0].tolist()
        return ReaderRows(
            interests=list(dict.fromkeys(rows[reading] for reading in readings if not reading.is_exclusion)),
            votes=[(self.rows[key], weight) for key, weight in votes.items()],
            excluded=excluded,
            size=top,
        )
