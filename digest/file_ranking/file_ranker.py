"""Pick papers for the readers of a file, by the code that picks for the site's readers."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from digest.errors import OperatorError
from digest.file_ranking.reader_file import MAX_INTERESTS, FileReader
from digest.interests.reading import Reading, read_interests
from digest.interests.splitting import read_box
from digest.interests.translation import translator_for
from digest.interests.vocabulary import Vocabulary, learn_vocabulary
from digest.matching.grades import Grade
from digest.matching.wishes import Wish, left_out_of_everything, wish_for_subject
from digest.picking.picker import Picker, Taste
from digest.picking.pools import Pool
from digest.ranking.documents import Corpus, Document, title_key
from digest.ranking.drafts import embed_draft
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.feature_space import fit_space
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

READERS_A_ROUND = 2_000
VOCABULARY_SAMPLE = 30_000

log = logging.getLogger(__name__)


class FileRanker:
    """A picker for `library` and `candidates`, which are papers by id. The candidates stand for the last seven days."""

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
        self.ids = list(candidates)
        self.rows_by_id = {paper_id: row for row, paper_id in enumerate(candidates)}
        self.translator = translator_for(multilingual_model)
        # A like may also name a candidate.
        self.papers = {**candidates, **library}
        corpus = Corpus(list(candidates.values()), cache.vectors(candidates))
        is_recent = np.ones(len(corpus), bool)
        self.pool = Pool(corpus, is_recent, fit_space(corpus, method), Vocabulary(), cache.model, method, cache.device)

    @property
    def vocabulary(self) -> Vocabulary:
        """The library stands in for a site's catalogue, to show how words are spelled and put together."""
        matcher = self.pool.matcher
        if not matcher.vocabulary.papers:
            matcher.vocabulary = learn_vocabulary(list(islice(self.papers.values(), VOCABULARY_SAMPLE)))
        return matcher.vocabulary

    def readings_of(self, reader: FileReader) -> list[Reading]:
        return list(self._rows_of(reader).values())

    def wishes_of(self, readers: Sequence[FileReader]) -> list[list[Wish]]:
        return self._wishes_in(list(map(self._rows_of, readers)))

    def _wishes_in(self, lists: Sequence[Mapping[str, Reading]]) -> list[list[Wish]]:
        """Each is named by the words that were typed."""
        wishes = self.wishes_for([reading for own in lists for reading in own.values()])
        for text, reading in (row for own in lists for row in own.items() if row[1] in wishes):
            wishes[reading].name = text
        return [[wishes[reading] for reading in own.values() if reading in wishes] for own in lists]

    def _rows_of(self, reader: FileReader) -> dict[str, Reading]:
        if not (reader.interests or reader.typed):
            return {}
        interests = list(dict.fromkeys([*reader.interests, *read_box(reader.typed, self.vocabulary).rows]))
        if len(interests) > MAX_INTERESTS:
            log.warning("Reader %.40s has %d interests. The first %d count.", reader.id, len(interests), MAX_INTERESTS)
        readings = read_interests(interests[:MAX_INTERESTS], self.vocabulary, self.translator)
        return dict(zip(interests, readings, strict=False))

    def wishes_for(self, readings: Sequence[Reading]) -> dict[Reading, Wish]:
        wishes = {one: wish_for_subject(one.wanted.text, one) for one in readings if not one.is_exclusion}
        texts = [wish.example.text for wish in wishes.values() if wish.example]
        for wish, vector in zip(wishes.values(), self.cache.encoder().encode(texts) if texts else (), strict=True):
            wish.vector = vector
        return wishes

    def wish_for_draft(self, draft: str) -> Wish:
        return Wish("", draft=draft, vector=embed_draft(draft, self.cache.encoder()).vector)

    def rank(
        self, readers: Iterator[FileReader], top: int, as_digest: bool = False
    ) -> Iterator[tuple[FileReader, list[str]]]:
        """Yield each reader with the ids of their best papers, or with `as_digest` of those that a digest holds."""
        while some := list(islice(readers, READERS_A_ROUND)):
            for reader, own in zip(some, self._best_rows(some, top, as_digest), strict=True):
                rows = self._closest_to(reader.draft, as_digest)[:top] if reader.draft else own
                yield reader, [self.ids[row] for row in rows]

    def _best_rows(self, readers: Sequence[FileReader], top: int, as_digest: bool) -> list[list[int]]:
        picker = self.picker(readers, top, as_digest)
        if as_digest:
            return [[choice.paper for choice in own] for own in picker.choose()]
        # `choose(top)` puts matches first. In a long list, that buries good papers which lack the interest's words.
        return [[row for row in own if row >= 0] for own in picker.ranker(picker.reader_rows()).rank(top).tolist()]

    def _closest_to(self, draft: str, only_matches: bool) -> list[int]:
        wishes = [self.wish_for_draft(draft)]
        matcher = self.pool.matcher
        if only_matches:
            return list(matcher.matches(wishes)[0].papers.tolist())
        return list(np.argsort(-matcher.closeness(wishes)[0], kind="stable").tolist())

    def picker(
        self,
        readers: Sequence[FileReader],
        size: int,
        as_digest: bool,
        grades: Mapping[str, Mapping[str, Grade]] | None = None,
    ) -> Picker:
        """`grades` are a judge's, by the subject and then as a wish has them."""
        voted = {key: self.papers[key] for reader in readers for key in (*reader.liked, *reader.disliked)}
        vote_rows = {key: row for row, key in enumerate(voted)}
        lists = list(map(self._rows_of, readers))
        tastes = []
        for reader, own, wishes in zip(readers, lists, self._wishes_in(lists), strict=True):
            for wish in wishes:
                wish.grades = (grades or {}).get(wish.name, {})
            votes = dict.fromkeys(reader.liked, 1.0) | dict.fromkeys(reader.disliked, -1.0)
            taste = Taste(
                wishes=wishes,
                never=left_out_of_everything(list(own.values())) if as_digest else (),
                votes=[(vote_rows[key], weight) for key, weight in votes.items()],
                barred=[self.rows_by_id[key] for key in votes if key in self.rows_by_id],
                known_titles={title_key(voted[key].title) for key in votes},
                size=size,
            )
            tastes.append(taste)
        vectors = self.cache.vectors(voted) if voted else self.pool.corpus.vectors[:0]
        return Picker(self.pool, tastes, Corpus(list(voted.values()), vectors))
