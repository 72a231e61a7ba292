"""All of picking obeys CUDA's rules on devices, and picks there what it picks on the CPU."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch

from benchmarks.tasks import load_papers
from digest.demo.sample_papers import SAMPLES
from digest.interests.reading import read_interest
from digest.interests.vocabulary import learn_vocabulary
from digest.matching.wishes import Wish, wish_for_subject, wish_for_topic, wish_for_words
from digest.picking.picker import Picker, Taste
from digest.picking.pools import Pool
from digest.ranking.batch_ranker import Reason
from digest.ranking.documents import Corpus, Document
from digest.ranking.drafts import as_document, embed_draft
from digest.ranking.encoder import WORDS_ALONE, Encoder
from digest.ranking.feature_space import fit_space
from digest.ranking.parameters import Method
from digest.text.queries import Words
from tests.ranking.strict_gpu import DeviceError, StrictGpu

PAPERS = [Document(one.title, one.abstract, one.categories, one.authors) for one in load_papers(SAMPLES).values()]
VOCABULARY = learn_vocabulary(PAPERS)
# The first of them are not in the pool, and can only be voted on.
OLD = 2
REAL_GPU = pytest.param("real", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"))


@pytest.fixture(params=["with a model", "by words alone"])
def embedder(request):
    return request.getfixturevalue("encoder") if request.param == "with a model" else Encoder(WORDS_ALONE, "cpu")


@pytest.fixture(params=["stand-in", REAL_GPU])
def gpu(request, monkeypatch):
    if request.param == "real":
        yield nullcontext()
        return
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (2**33, 2**33))
    stand_in = StrictGpu()
    yield stand_in
    assert stand_in.calls_on_gpu


def wishes_of_every_kind(encoder):
    typed = [PAPERS[10].title, f"{PAPERS[40].title}, not surveys", PAPERS[60].categories[0]]
    wishes = [wish_for_subject(text, read_interest(text, VOCABULARY)) for text in typed]
    wishes.append(wish_for_topic(PAPERS[20].title, "", PAPERS[20].categories, []))
    wishes.append(wish_for_words(f'"{PAPERS[31].title}"'))
    for wish in wishes:
        [wish.vector] = encoder.encode([wish.example.text])
    text = PAPERS[50].abstract
    draft = Wish("draft", draft=text, example=as_document(text), vector=embed_draft(text, encoder).vector)
    return [*wishes, draft, Wish("author", author=PAPERS[70].authors[0])]


def picked_on(device, corpus, wishes, model):
    """Each wish's matches, each reader's digest, and each reader's first papers by relevance."""
    new = corpus.take(range(OLD, len(corpus)))
    rows = np.arange(len(new))
    pool = Pool(new, rows % 7 > 0, fit_space(corpus, Method()), VOCABULARY, model, Method(), device)
    pool.days[:] = rows % 7
    pool.trend[::9] = np.linspace(0.1, 1, len(rows[::9]))
    votes = [(0, 1), (1, 3), (2, -1), (3, 1)]
    tastes = [
        Taste(wishes, never=[Words("benchmark")], votes=votes, barred=[5], first_day=1, dial=0.2),
        Taste(wishes[:2]),
        Taste(votes=votes, dial=0.8),
        Taste(wishes[-1:]),
        Taste(),
    ]
    picker = Picker(pool, tastes, corpus.take([0, 1, 4, 45]))
    return [sorted(rows.tolist()) for rows in picker.matches_for(0)], picker.choose(), picker.choose(top=3)


def test_a_gpu_picks_what_the_cpu_picks(embedder, gpu):
    corpus = Corpus(PAPERS, embedder.encode([paper.text for paper in PAPERS]))
    wishes = wishes_of_every_kind(embedder)
    expected_matches, *expected = picked_on("cpu", corpus, wishes, embedder.name)
    with gpu:
        matches, *lists = picked_on("cuda", corpus, wishes, embedder.name)
    assert all(matches)
    assert matches == expected_matches
    assert {choice.reason for digest in lists[0] for choice in digest} == set(Reason)
    # The last reader's scores by relevance are all zero, and so have no order.
    for own, on_cpu in zip([*lists[0], *lists[1][:3]], [*expected[0], *expected[1][:3]], strict=True):
        assert [choice._replace(score=0) for choice in own] == [choice._replace(score=0) for choice in on_cpu]
        assert [choice.score for choice in own] == pytest.approx([choice.score for choice in on_cpu], abs=1e-3)


@pytest.mark.parametrize(
    "fault",
    [
        lambda on_gpu: on_gpu + torch.ones(3),
        lambda on_gpu: torch.cat([on_gpu.sort().values, torch.from_numpy(np.ones(3, np.float32))]),
        lambda on_gpu: on_gpu.new_zeros(3).numpy(),
        lambda on_gpu: np.asarray(on_gpu[1:]),
        lambda on_gpu: torch.ones(3)[on_gpu.long()],
        lambda on_gpu: on_gpu.gather(0, torch.tensor([0])),
        lambda on_gpu: on_gpu.__setitem__([0, 1], torch.ones(2)),
        lambda on_gpu: on_gpu.long() @ on_gpu.long(),
    ],
)
def test_the_stand_in_refuses_what_cuda_refuses(fault):
    with StrictGpu(), pytest.raises(DeviceError):
        fault(torch.ones(3).to("cuda"))


def test_the_stand_in_allows_what_cuda_allows():
    with StrictGpu():
        on_gpu = torch.zeros(3, device="cuda")
        on_gpu[:2] = torch.ones(2)
        doubled = on_gpu[torch.tensor([0, 2])] * torch.tensor(2)
        assert (doubled.device.type, doubled.is_cpu, doubled.cpu().numpy().tolist()) == ("cuda", False, [2, 0])
