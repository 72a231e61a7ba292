"""What dislikes do to an interest, and which terms of a paper the ranker reads."""

import shutil
from dataclasses import replace

import pytest
import torch

from benchmarks.quality import ours
from benchmarks.tasks import load_papers, load_task, open_cache
from digest.ranking.classifier import DISLIKE_PUSH, _dislike_targets
from digest.ranking.documents import Corpus, Document
from digest.ranking.feature_space import TERMS_KEPT, fit_space
from digest.ranking.features import featurise
from digest.ranking.parameters import Method
from digest.ranking.terms import count_terms


def first_target(scores, weights):
    return _dislike_targets(torch.tensor(scores)[None, :, None], torch.tensor([weights]), Method())[0, 0, 0].item()


def test_dislikes_of_other_subjects_do_not_weaken_a_dislike():
    assert first_target([0.4, 0.0, -0.1, 0.9], [-3.0, -3.0, -3.0, 1.0]) == pytest.approx(-DISLIKE_PUSH * 0.4)


def test_four_equal_dislikes_each_push_half_as_hard():
    assert first_target([0.4] * 4, [-1.0] * 4) == pytest.approx(-DISLIKE_PUSH * 0.2)


def test_old_dislikes_hardly_weaken_a_fresh_one():
    assert first_target([0.4] * 4, [-3.0, -0.1, -0.1, -0.1]) < -DISLIKE_PUSH * 0.38


def test_disliking_fifteen_near_misses_keeps_the_interest(shared, tmp_path):
    folder = shared / "ranking/citeulike"
    task = load_task(folder, load_papers(folder / "candidates.jsonl.gz"), depth=10)
    cache = open_cache(shutil.copyfile(shared / "ranking/vectors.npz", tmp_path / "vectors.npz"))
    ranked = ours(Method(), cache, replace(task, depth=100))
    readers = []
    ignoring = {}
    for reader in task.readers:
        papers = ranked[reader.id]
        misses = [paper for paper in papers if paper not in task.truth[reader.id][0]][:15]
        readers.append(replace(reader, disliked=misses))
        ignoring[reader.id] = [paper for paper in papers if paper not in misses]
    learning = ours(Method(), cache, replace(task, readers=readers))
    assert task.score(learning)["citeulike"] > 0.85 * task.score(ignoring)["citeulike"]


def terms_of(abstract):
    return set(count_terms([Document("Trial", abstract)], Method()).indices)


def test_figures_in_an_abstract_are_not_terms():
    assert terms_of("We gave 256 patients 10-20 mg (95.25%).") == terms_of("We gave patients mg.")


@pytest.mark.parametrize("name", ["COVID-{}", "NGC {}", "GW{}", "{}B"])
def test_a_number_in_a_name_is_a_term(name):
    assert terms_of(name.format(19)) != terms_of(name.format(20))


def made_up_words(count):
    return [f"w{number}" for number in range(count)]


def test_a_long_abstract_keeps_its_words_and_its_length():
    words = made_up_words(150)
    documents = [Document("", " ".join(words))] * 2 + [Document("", word) for word in words]
    corpus = Corpus(documents, torch.zeros(len(documents), 0).half().numpy())
    space = fit_space(corpus, Method())
    features = featurise(corpus, space, Method(), "cpu")
    assert (features.weights[0] > 0).sum() == TERMS_KEPT
    assert (features.terms[0] < space.word_count).sum() == len(words)
    assert features.weights[0].norm() == pytest.approx(1)


def test_a_long_abstract_has_no_term_weights_when_only_meaning_counts():
    corpus = Corpus([Document("", " ".join(made_up_words(300)))], torch.ones(1, 4).half().numpy())
    method = Method(embedding_share=1, background_rank=0)
    assert not featurise(corpus, fit_space(corpus, method), method, "cpu").weights.any()
