"""The signs that a paper is on a subject, and what the rule makes of them."""

import numpy as np
import pytest

from benchmarks.tasks import documents, load_papers
from digest.demo.sample_papers import SAMPLES
from digest.interests.reading import Term
from digest.interests.vocabulary import learn_vocabulary
from digest.matching.paper_index import PaperIndex
from digest.matching.wishes import Wish
from digest.picking.pools import Pool
from digest.ranking.documents import Corpus, Document
from digest.ranking.encoder import WORDS_ALONE, Encoder
from digest.ranking.feature_space import fit_space
from digest.ranking.parameters import Method
from digest.text.words import stems_of

PAPERS = list(documents(load_papers(SAMPLES)).values())
VOCABULARY = learn_vocabulary(PAPERS)
SUBJECTS = [paper.title for paper in PAPERS[::10]]


@pytest.fixture(scope="module", params=["with a model", "by words alone"])
def embedder(request):
    return request.getfixturevalue("encoder") if request.param == "with a model" else Encoder(WORDS_ALONE, "cpu")


@pytest.fixture(scope="module")
def matches(embedder):
    """A function that gives the strength of each match, by its title, for each of some subjects."""
    corpus = Corpus(PAPERS, embedder.encode([paper.text for paper in PAPERS]))
    space = fit_space(corpus, Method())

    def matches(subjects, recent=PAPERS, older=()):
        papers = corpus.take([PAPERS.index(paper) for paper in (*recent, *older)])
        pool = Pool(papers, np.arange(len(papers)) < len(recent), space, VOCABULARY, embedder.name, Method(), "cpu")
        wishes = [Wish(text, subject=Term(text), vector=embedder.encode([text])[0]) for text in subjects]
        return [
            {papers.documents[row].title: strength for row, strength in zip(one.papers, one.strengths, strict=True)}
            for one in pool.matcher.matches(wishes)
        ]

    return matches


def test_a_title_counts_double_and_no_phrase_runs_from_it_into_the_abstract():
    papers = [Document("Sea ice", "Ice at sea."), Document("The", ""), Document("Knots", "Sea ice, and sea ice.")]
    stems = PaperIndex(papers).stems
    counts = {text: np.bincount(stems.texts_with(stems_of(text)), minlength=3).tolist() for text in ("sea ice", "ice")}
    assert counts == {"sea ice": [2, 0, 2], "ice": [3, 0, 2]}
    assert not len(stems.texts_with(stems_of("knots sea")))


def test_a_subject_matches_the_same_papers_alone_and_in_a_batch(matches):
    together = matches(SUBJECTS)
    assert all(together)
    for subject, in_a_batch in zip(SUBJECTS, together, strict=True):
        assert matches([subject]) == [pytest.approx(in_a_batch, abs=1e-4)]


def test_older_papers_at_hand_change_no_match_of_the_week(matches):
    week = PAPERS[::2]
    titles = {paper.title for paper in week}
    for alone, with_older in zip(matches(SUBJECTS, week), matches(SUBJECTS, week, PAPERS[1::2]), strict=True):
        assert {title: with_older[title] for title in titles & with_older.keys()} == pytest.approx(alone, abs=1e-4)


def test_an_older_paper_can_match_after_a_week_with_no_papers(matches):
    [found] = matches([PAPERS[0].title], recent=[], older=PAPERS)
    assert next(iter(found)) == PAPERS[0].title


@pytest.mark.parametrize("subject", ["The. ", "?"])
def test_a_subject_with_no_telling_word_matches_nothing(matches, subject):
    assert matches([subject]) == [{}]
