"""What is worked out in steps or kept in a compact form, to save memory, is what the plain way gives."""

from collections import Counter

import numpy as np
import pytest
import torch

from digest.matching import printed_names
from digest.matching.paper_index import PaperIndex, Postings
from digest.ranking import feature_space, features, scoring
from digest.ranking.candidates import Candidates
from digest.ranking.documents import Corpus, Document
from digest.ranking.parameters import Method
from digest.ranking.terms import FIRST_PAIR, count_terms

CHANCE = np.random.default_rng(0)
WORDS = "knot rope lace fibre braid twist loop cord strand weave".split()
DOCUMENTS = [Document(" ".join(CHANCE.choice(WORDS, 3)), " ".join(CHANCE.choice(WORDS, 6))) for _ in range(40)]
CORPUS = Corpus(DOCUMENTS, CHANCE.normal(size=(40, 8)).astype(np.float16))


@pytest.mark.parametrize(("rarest_pair", "fewest"), [(0, 2), (0.11, 5)])
def test_a_space_keeps_all_words_and_the_commoner_pairs(rarest_pair, fewest, monkeypatch):
    monkeypatch.setattr(feature_space, "RAREST_PAIR", rarest_pair)
    papers = Counter(count_terms(DOCUMENTS, Method()).indices.tolist())
    kept = sorted(term for term, count in papers.items() if term < FIRST_PAIR or count >= fewest)
    space = feature_space.fit_space(CORPUS, Method())
    assert space.terms.tolist() == kept
    assert space.idf[:-1] == pytest.approx([np.log(41 / (1 + papers[term])) + 1 for term in kept])


def test_the_size_of_a_step_changes_no_number(monkeypatch):
    def numbers():
        candidates = Candidates(CORPUS, space, Method(), "cpu")
        scorer = candidates.scorer
        assert candidates.features.meaning.data_ptr() == scorer.dense.data_ptr()
        return *candidates.features.parts, scorer.term_rows, scorer.term_weights, scorer.term_starts

    space = feature_space.fit_space(CORPUS, Method())
    at_once = numbers()
    monkeypatch.setattr(features, "BATCH", 7)
    monkeypatch.setattr(scoring, "ROWS_A_STEP", 3)
    assert all(map(torch.equal, numbers(), at_once))


@pytest.mark.parametrize("count", [255, 256, 257, 65_537])
def test_postings_have_room_for_every_word_and_text(count):
    postings = Postings([str(number), "knot"] for number in range(count))
    assert postings.texts_with([str(count - 1), "knot"]).tolist() == [count - 1]
    assert postings.texts_with(["knot"]).tolist() == list(range(count))


def test_names_whose_keys_have_one_hash_are_told_apart(monkeypatch):
    papers = [Document("Knots", authors=["Ida Tarnow", "Jo Doe"]), Document("Lace", authors=["Jo Doe"])]
    expected = PaperIndex(papers).bearers("Jo Doe")
    monkeypatch.setattr(printed_names, "_hash", lambda key: 7)
    assert PaperIndex(papers).bearers("Jo Doe") == expected
    assert list(expected) == [0, 1]
