"""The production ranker on files, with no database."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from digest.errors import OperatorError
from digest.ranking.batch_ranker import Ranker
from digest.ranking.candidates import Candidates
from digest.ranking.documents import Corpus, Document, title_key
from digest.ranking.feature_space import fit_space
from digest.ranking.features import Features, concatenate, featurise
from digest.ranking.packed_readers import ReaderRows, pack
from digest.ranking.parameters import Method
from digest.ranking.reader_file import FileReader
from digest.ranking.vector_cache import VectorCache

READERS_A_ROUND = 5_000


class FileRanker:
    """`library` and `candidates` are papers by id."""

    def __init__(
        self, library: Mapping[str, Document], candidates: Mapping[str, Document], cache: VectorCache, method: Method
    ) -> None:
        if not candidates:
            raise OperatorError("There are no candidates. Give a file with a paper a line.")
        self.cache = cache
        self.method = method
        self.ids = list(candidates)
        corpus = Corpus(list(candidates.values()), cache.vectors(candidates))
        self.candidates = Candidates(corpus, fit_space(corpus, method), method, cache.device)
        # A like may also name a candidate.
        self.papers = {**candidates, **library}
        self.rows: dict[str, int] = {}
        self.examples = self.candidates.features.none()
        self.rows_by_id = {paper_id: row for row, paper_id in enumerate(candidates)}
        self.rows_by_title = defaultdict(list)
        for row, document in enumerate(candidates.values()):
            self.rows_by_title[title_key(document.title)].append(row)
        self.copies: dict[str, list[int]] = {}

    def rank(self, readers: Iterator[FileReader], top: int) -> Iterator[tuple[FileReader, list[str]]]:
        while some := list(islice(readers, READERS_A_ROUND)):
            self._add_papers({paper for reader in some for paper in (*reader.liked, *reader.disliked)})
            interests = list(dict.fromkeys(text for reader in some for text in reader.interests))
            rows = {text: len(self.examples) + place for place, text in enumerate(interests)}
            examples = self.examples
            if interests:
                typed = Corpus([Document(text) for text in interests], self.cache.encoder().encode(interests))
                examples = concatenate([examples, self._featurise(typed)])
            packed = pack([self._profile(reader, rows) for reader in some], self.candidates.device)
            for reader, ranked in zip(some, Ranker(self.candidates, examples, packed).rank(top).tolist(), strict=True):
                yield reader, [self.ids[row] for row in ranked if row >= 0]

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

    def _profile(self, reader: FileReader, interest_rows: Mapping[str, int]) -> ReaderRows:
        votes = dict.fromkeys(reader.liked, 1.0) | dict.fromkeys(reader.disliked, -1.0)
        return ReaderRows(
            interests=[interest_rows[text] for text in reader.interests],
            votes=[(self.rows[key], weight) for key, weight in votes.items()],
            excluded=[row for key in votes for row in self.copies[key]],
        )
