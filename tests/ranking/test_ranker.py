import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from benchmarks.gpu import made_up_papers, overlap_with_cpu
from benchmarks.population import made_up_news
from digest.ranking.batch_ranker import Ranker, Reason
from digest.ranking.batches import for_each_batch
from digest.ranking.candidates import Candidates
from digest.ranking.classifier import fit_classifiers
from digest.ranking.documents import Corpus, Document
from digest.ranking.feature_space import Space, fit_space
from digest.ranking.features import featurise, shared_columns, similarities
from digest.ranking.like_clusters import _cluster
from digest.ranking.packed_readers import MAX_VOTES, ReaderRows, pack, strongest
from digest.ranking.parameters import Method

LISTED, LIKED = made_up_papers(300, seed=1), made_up_papers(300, seed=2)
SPACE = fit_space(LISTED, Method())
CANDIDATES = Candidates(LISTED, SPACE, Method(), "cpu")
EXAMPLES, NEWS = featurise(LIKED, SPACE, Method(), "cpu"), made_up_news(CANDIDATES)

rows = st.integers(0, 299)
profiles = st.builds(
    ReaderRows,
    interests=st.lists(rows, max_size=2, unique=True),
    votes=st.lists(st.tuples(rows, st.sampled_from([-3, -1, 0.2, 1, 3])), max_size=8, unique_by=lambda vote: vote[0]),
    excluded=st.lists(rows, max_size=200),
    followed=st.lists(rows, max_size=3, unique=True),
    size=st.integers(1, 30),
    dial=st.sampled_from([0, 0.2, 1]),
)


def ranker_of(readers):
    return Ranker(CANDIDATES, EXAMPLES, pack(readers, "cpu"))


def digests(readers):
    return [[row for row in own if row >= 0] for own in ranker_of(readers).pick(NEWS).papers.tolist()]


def written_out(features):
    """The same similarity from dense vectors, as a pair of matrices to multiply."""
    words = torch.zeros(len(features), len(SPACE.idf)).scatter_add_(1, features.terms.long(), features.weights)
    return [torch.cat([words, features.meaning, sign * features.ordinariness], 1) for sign in (1, -1)]


def test_batched_similarities_are_the_plain_dot_products():
    batch = torch.arange(24).view(3, 8)
    left, right = written_out(EXAMPLES)
    expected = left[batch] @ right[batch].mT
    assert torch.allclose(similarities(EXAMPLES[batch], shared_columns(EXAMPLES[batch])), expected, atol=1e-5)


def test_a_score_is_a_sum_over_labels_and_the_reason_is_its_largest_term():
    ranker = ranker_of([ReaderRows(votes=[(row, 1) for row in range(2)])])
    classifiers = fit_classifiers(ranker.labeller.labels(torch.tensor([0])), ranker.labeller.examples, Method())
    own = type(EXAMPLES)(*(part[0] for part in classifiers.documents.parts))
    terms = classifiers.coefficients[0, 0, :, None] * (written_out(own)[0] @ written_out(CANDIDATES.features)[1].T)
    assert ranker.rank(20)[0].tolist() == terms.sum(0).topk(20).indices.tolist()
    picks = ranker.pick(NEWS)
    liked = (picks.reasons == Reason.LIKE) & (picks.papers >= 0)
    assert set(picks.because_of[liked].tolist()) == {0, 1}
    assert picks.because_of[liked].tolist() == terms[:, picks.papers[liked]].argmax(0).tolist()


@given(st.integers(0, 10_000), st.integers(2, 30))
def test_grouping_is_average_linkage(seed, count):
    points = np.random.default_rng(seed).normal(size=(count, 4))
    similarity = points @ points.T
    expected = fcluster(linkage(squareform(100 - similarity, checks=False), "average"), 100 - 0.5, "distance")
    [found] = _cluster(torch.tensor(similarity).float()[None], torch.ones(1, count, dtype=torch.bool), 0.5).numpy()
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


@settings(max_examples=40)
@given(st.lists(profiles, min_size=1, max_size=6))
def test_a_digest_keeps_its_rules_and_does_not_depend_on_the_batch(readers):
    for reader, papers in zip(readers, digests(readers), strict=True):
        assert len(papers) == len(set(papers)) <= reader.size
        assert not set(papers) & set(reader.excluded)
        assert papers == digests([reader])[0]


@settings(max_examples=25)
@given(st.lists(profiles, min_size=1, max_size=4))
def test_a_ranking_has_no_cut_off(readers):
    for reader, papers in zip(readers, ranker_of(readers).rank(100).tolist(), strict=True):
        assert len(set(papers) - {-1, *reader.excluded}) == 100


def test_a_heavy_reader_is_cut_down_evenly_and_shares_no_batch():
    library = [(row, 1) for row in range(5_000)]
    kept = [row for row, _ in strongest([*library, (9_999, -3)])]
    assert (len(kept), kept[-1]) == (MAX_VOTES, 9_999)
    assert {row // 100 for row in kept[:-1]} == set(range(50))
    batches = []
    readers = pack([ReaderRows(votes=library[:25]), ReaderRows(votes=library), ReaderRows(votes=library[:25])], "cpu")
    for_each_batch(readers, CANDIDATES, lambda batch: batches.append(batch.tolist()))
    assert batches == [[0, 2], [1]]


def test_a_batch_is_halved_when_memory_runs_out():
    done = []

    def work(batch):
        if len(batch) > 3:
            raise torch.OutOfMemoryError
        done.extend(batch.tolist())

    for_each_batch(pack([ReaderRows()] * 20, "cpu"), CANDIDATES, work)
    assert done == list(range(20))


def test_no_tensor_is_made_on_the_default_device():
    """On CUDA such a tensor would land on the CPU and fail; here it lands on `meta` and fails likewise."""
    readers = [ReaderRows([1], [(2, 1), (3, -1)], [4], [5], dial=0.2), ReaderRows()]
    expected = digests(readers)
    with torch.device("meta"):
        ranker = Ranker(Candidates(LISTED, SPACE, Method(), "cpu"), EXAMPLES, pack(readers, "cpu"))
        picked, ranked = ranker.pick(NEWS).papers, ranker.rank(5)
    assert [[row for row in own if row >= 0] for own in picked.tolist()] == expected
    assert ranked.shape == (2, 5)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_cuda_picks_what_the_cpu_picks():
    listed = made_up_papers(3_000, seed=1)
    assert overlap_with_cpu(listed, made_up_papers(3_000, seed=2), fit_space(listed, Method()), 500, "cuda") >= 0.99


def test_a_stored_space_gives_the_same_features():
    again = featurise(LIKED, Space.from_bytes(SPACE.to_bytes()), Method(), "cpu")
    assert all(torch.equal(*pair) for pair in zip(again.parts, EXAMPLES.parts, strict=True))


@pytest.mark.parametrize("titles", [["Knots"], ["?"], ["The", "Of"], ["Knots", "Knots"]])
@pytest.mark.parametrize("width", [0, 4])
@pytest.mark.parametrize("device", ["cpu", "cuda"][: 1 + torch.cuda.is_available()])
def test_the_smallest_catalogues_can_be_ranked(titles, width, device):
    corpus = Corpus([Document(title) for title in titles], np.full((len(titles), width), 0.5, np.float16))
    candidates = Candidates(corpus, fit_space(corpus, Method()), Method(), device)
    ranker = Ranker(candidates, candidates.features, pack([ReaderRows([0], [(0, 1)]), ReaderRows()], device))
    assert [sorted(own) for own in ranker.rank(5).tolist()] == [list(range(len(titles)))] * 2
    assert ranker.pick(made_up_news(candidates)).papers.shape == (2, 10)


def test_a_rough_first_pass_changes_hardly_any_pick(monkeypatch):
    listed = made_up_papers(3_000, seed=3)
    candidates = Candidates(listed, SPACE, Method(), "cpu")
    readers = [ReaderRows(interests=[row], votes=[(row + 1, 1), (row + 2, 1), (row + 3, -1)]) for row in range(40)]
    matches = {row: torch.rand(3_000, generator=torch.Generator().manual_seed(row)).round().half() for row in range(20)}
    ranker = Ranker(candidates, EXAMPLES, pack(readers, "cpu"), matches)
    exact = ranker.pick(made_up_news(candidates))
    monkeypatch.setattr("digest.ranking.batch_ranker.FEWEST_FOR_ROUGH_PASS", 0)
    rough = ranker.pick(made_up_news(candidates))
    is_same = exact.papers == rough.papers
    assert "_main_directions" in vars(candidates.scorer)
    assert is_same.float().mean() > 0.95
    assert torch.allclose(exact.scores[is_same], rough.scores[is_same], atol=1e-4)
