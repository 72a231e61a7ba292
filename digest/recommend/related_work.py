"""The papers of the whole catalogue that are closest to an abstract, as a watch on that draft would judge them."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from django.core.exceptions import ValidationError
from numpy.typing import NDArray

from digest.errors import OperatorError
from digest.matching.wishes import Wish
from digest.papers import word_index
from digest.papers.catalogue import site_vocabulary, week_progress
from digest.papers.embedding import process_encoder
from digest.papers.id_sets import IdSet
from digest.papers.meaning_index import meaning_index
from digest.papers.models import Paper
from digest.papers.pasted_abstracts import clean_abstract, too_long_for_an_abstract
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search import is_meaning_starting
from digest.papers.search_filters import NO_FILTERS, Filters
from digest.papers.sentences import sentences_of
from digest.ranking.documents import Corpus, Document
from digest.ranking.drafts import MAX_DRAFT, Draft, closest_sentences, embed_draft, threshold_for
from digest.ranking.encoder import WORDS_ALONE, Encoder
from digest.ranking.parameters import Method
from digest.recommend import pool_cache
from digest.text.queries import TEXT, Words
from digest.text.words import stem_of, words_of, written_words

if TYPE_CHECKING:
    from digest.ranking.feature_space import Space

MOST_RELATED = 100
# Each paper's sentences are embedded as its page is made, which is most of the work.
RELATED_A_PAGE = 10
# So many papers are read and compared, of those nearest in meaning, and of those that share the most telling words.
SHORTLIST = 200
TELLING_WORDS = 16
PAPERS_A_WORD = 2_000
# Of the closeness at which a watch tells of a paper. Below it, a paper is only the least unlike.
SHARE_OF_THRESHOLD = 0.5

_NO_MODEL = Encoder(WORDS_ALONE, "cpu")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Related:
    # By the paper's id, the closest first.
    closeness: dict[int, float]
    # From here up, a watch on the draft would catch a paper.
    threshold: float

    @property
    def has_close_ones(self) -> bool:
        return any(closeness >= self.threshold for closeness in self.closeness.values())


def read_draft(pasted: str) -> Draft:
    """Clean and embed a pasted abstract. Raises ValidationError, which does not quote it."""
    text = clean_abstract(pasted) if len(pasted) <= 2 * MAX_DRAFT else pasted
    if len(text) > MAX_DRAFT:
        raise ValidationError(too_long_for_an_abstract(text))
    if not words_of(text):
        raise ValidationError("That text has no words.")
    return embed_draft(text, _encoder())


def related_to(draft: Draft, filters: Filters = NO_FILTERS) -> Related:
    ids = _shortlist(draft, filters.papers())
    rows = shown_papers().filter(pk__in=ids).order_by("-pk")
    papers = list(rows.values_list("pk", "title", "abstract", "categories", "vector_model", "vector"))
    has_meaning = draft.has_meaning and any(model == settings.DIGEST_MODEL for *_, model, _ in papers)
    threshold = threshold_for(has_meaning)
    if not papers:
        return Related({}, threshold)
    # A paper that is not embedded yet scores by its words alone.
    vectors = np.zeros((len(papers), len(draft.vector) if has_meaning else 0), np.float16)
    for own, (*_, model, vector) in zip(vectors, papers, strict=True):
        if has_meaning and model == settings.DIGEST_MODEL:
            own[:] = np.frombuffer(vector, "<f2")
    scores = _closeness(draft, Corpus([Document(*paper[1:4]) for paper in papers], vectors))
    best = np.argsort(-scores, kind="stable")[:MOST_RELATED].tolist()
    floor = SHARE_OF_THRESHOLD * threshold
    return Related({papers[row][0]: float(scores[row]) for row in best if scores[row] >= floor}, threshold)


def sentences_closest_to(draft: Draft, papers: Sequence[Paper]) -> dict[int, str]:
    """Each paper's closest sentence, by its id. It is empty for a paper without an abstract."""
    encoder = process_encoder() if draft.has_meaning else _NO_MODEL
    sentences = closest_sentences(draft, [sentences_of(paper.abstract) for paper in papers], encoder)
    return {paper.pk: sentence for paper, sentence in zip(papers, sentences, strict=True)}


def _encoder() -> Encoder:
    if is_meaning_starting():
        return _NO_MODEL
    try:
        return process_encoder()
    except OperatorError as error:
        log.warning("Searching by words alone: %s", error)
        return _NO_MODEL


def _shortlist(draft: Draft, among: IdSet | None) -> set[int]:
    nearest = meaning_index().near(draft.vector, among=among).nearest(SHORTLIST, 0.01) if draft.has_meaning else []
    if len(nearest) == SHORTLIST and not week_progress().is_far_behind:
        return set(nearest)
    return {*nearest, *_sharing_words(draft.text, among)}


def _sharing_words(text: str, among: IdSet | None) -> list[int]:
    """The papers that have the most of the words which the text repeats and few papers use."""
    vocabulary = site_vocabulary()
    words = {stem_of(word): word for word in written_words(text) if len(word) > 2 and word.isalpha()}
    counts = Counter(stem for stem in map(stem_of, written_words(text)) if stem and stem in words)
    # A word that no paper has would take the place of one that finds some.
    known = [stem for stem in counts if stem in vocabulary.stems] or list(counts)
    weights = Counter({stem: counts[stem] ** 0.5 * (vocabulary.weight(stem) or 1) for stem in known})
    shared: dict[int, float] = {}
    for stem, weight in weights.most_common(TELLING_WORDS):
        for pk in word_index.select(Words(words[stem], TEXT), PAPERS_A_WORD, among=among):
            shared[pk] = shared.get(pk, 0) + weight
    return sorted(shared, key=lambda pk: (shared[pk], pk))[-SHORTLIST:]


def _closeness(draft: Draft, corpus: Corpus) -> NDArray[np.float32]:
    from digest.matching.matcher import Matcher
    from digest.matching.rules import rule_for

    # The matcher goes by meaning if its space has a mean vector, which closeness does not otherwise use.
    space = replace(_space_for(corpus), mean_vector=np.zeros(corpus.vectors.shape[1], np.float32))
    matcher = Matcher(
        corpus, np.ones(len(corpus), bool), space, site_vocabulary(), rule_for(WORDS_ALONE), Method(), "cpu"
    )
    return matcher.closeness([Wish("", draft=draft.text, vector=draft.vector)])[0]  # type: ignore[no-any-return]


def _space_for(corpus: Corpus) -> "Space":
    """The weights of words that this process holds. Just after a start, the papers in hand must give them."""
    from digest.ranking.feature_space import fit_space

    pool = pool_cache.pool or pool_cache.by_words
    return pool.matcher.space if pool else fit_space(corpus, replace(Method(), background_rank=0))
