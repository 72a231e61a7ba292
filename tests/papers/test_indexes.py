import numpy as np

from digest.papers import meaning_index, word_index
from tests.support.factories import make_paper


def test_signs_find_the_nearest_and_whatever_else_is_asked_for(monkeypatch):
    monkeypatch.setattr(meaning_index, "NEAR_BY_SIGNS", 200)
    vectors = np.random.default_rng(0).normal(size=(4_500, 384))
    vectors[::300] += vectors[0]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index = meaning_index.MeaningIndex("any")
    for pk, vector in enumerate(vectors):
        index._add(pk, vector)
    exact = index.closeness_to(vectors[0])
    farthest = int(exact.cosines.argmin())
    near = index.near(vectors[0], also=[farthest, 99_999])
    assert near.nearest(20, 0.3) == exact.nearest(20, 0.3) != []
    assert (near.of(farthest), np.count_nonzero(near.cosines) < 2_000) == (exact.of(farthest), True)


def test_a_phrase_is_found_however_old_its_paper(db):
    texts = ("We model the data, naïvely.", "The data model.", "Data: we model the rope.")
    old, _, _ = (make_paper(f"2603.0000{number}", f"Knots {number}", text) for number, text in enumerate(texts))
    for phrases in (["model the data"], ["knots", "data naively", "We model"]):
        assert word_index.with_all(phrases, 10) == [old.pk]


def test_older_papers_with_a_phrase_come_newest_first_past_those_with_only_its_pairs(db):
    texts = ["We model the data."] * 3 + ["We model the rope, and the data."] * 3
    papers = [make_paper(f"2603.0000{number}", f"Knots {number}", text) for number, text in enumerate(texts)]
    assert word_index.with_all(["model the data"], 2) == [papers[2].pk, papers[1].pk]
