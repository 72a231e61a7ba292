"""Picking on CUDA: its time for readers of likes and of typed interests, and its agreement with the CPU.

It needs no Django or data. The papers and their vectors are made up, with real papers' lengths and a Zipf vocabulary.

The time for readers of typed interests leaves out reading and embedding those, and has not been taken on a GPU.

These steps are written for both devices, but have run only on the CPU: matching papers to subjects, topics and drafts;
weighing scores by the probability of a match; borrowing matches as likes; evening out a like's terms; joining likes to
subjects; the rules for votes; sharing the push among dislikes, and turning it toward the terms that likes lack; keeping
trending papers near a reader's interests; and ranking the shortlist for a first digest.

tests/ranking/test_devices.py picks on a stand-in for a GPU, which computes on the CPU and refuses what CUDA refuses,
such as mixing tensors of two devices. Where there is a GPU, it also runs there, and checks that the picks agree with
the CPU's.
"""

import argparse
import sys
from collections.abc import Sequence

import numpy as np
import torch

from benchmarks.population import made_up_news, readers_with_likes, seconds
from digest.errors import OperatorError
from digest.file_ranking.file_ranker import READERS_A_ROUND
from digest.interests.reading import read_interest
from digest.interests.vocabulary import learn_vocabulary
from digest.matching.wishes import wish_for_subject
from digest.picking.picker import Picker, Taste
from digest.picking.pools import Pool
from digest.ranking.batch_ranker import Ranker
from digest.ranking.candidates import Candidates
from digest.ranking.documents import Corpus, Document
from digest.ranking.encoder import DEFAULT_MODEL, choose_device, load_encoder
from digest.ranking.feature_space import Space, fit_space
from digest.ranking.features import featurise
from digest.ranking.parameters import Method

LIKES = 25
INTERESTS = 3
COMPARED_READERS = 200
VOCABULARY = 60_000
SUBJECTS = 100
DIMENSIONS = 384


def made_up_papers(count: int, seed: int) -> Corpus:
    chance = np.random.default_rng(seed)
    subjects = chance.integers(SUBJECTS, size=count)
    words = chance.zipf(1.15, (count, 170))
    # A third of a paper's words are its subject's own.
    words[:, ::3] += (subjects[:, None] + 1) * 500
    texts = [[f"w{word}" for word in row] for row in words % VOCABULARY]
    documents = [
        Document(" ".join(text[:10]), " ".join(text[10:]), [f"field{subject % 20}"])
        for text, subject in zip(texts, subjects, strict=True)
    ]
    centres = np.random.default_rng(0).normal(size=(SUBJECTS, DIMENSIONS))
    vectors = centres[subjects] + chance.normal(size=(count, DIMENSIONS))
    return Corpus(documents, (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16))


def prepare(listed: Corpus, liked: Corpus, space: Space, count: int, device: str) -> Ranker:
    examples = featurise(liked, space, Method(), device)
    return Ranker(Candidates(listed, space, Method(), device), examples, readers_with_likes(count, LIKES, examples))


def overlap_with_cpu(listed: Corpus, liked: Corpus, space: Space, count: int, device: str) -> float:
    """Return the share of the CPU's top tens that the device also picks."""
    rankers = [prepare(listed, liked, space, count, name) for name in ("cpu", device)]
    on_cpu, on_device = (ranker.pick(made_up_news(ranker.candidates)).papers.cpu() for ranker in rankers)
    return float((on_cpu[:, :, None] == on_device[:, None, :]).any(2)[on_cpu >= 0].float().mean())


def pool_of(listed: Corpus, space: Space, device: str) -> Pool:
    vocabulary = learn_vocabulary(listed.documents)
    return Pool(listed, np.ones(len(listed), bool), space, vocabulary, DEFAULT_MODEL, Method(), device)


def tastes_of_typed_interests(count: int, pool: Pool) -> list[Taste]:
    """Make up readers who share no interest. Each interest is three words of a paper, and has that paper's vector."""
    wishes = []
    for number in range(count * INTERESTS):
        start, row = divmod(number, len(pool.corpus))
        text = " ".join(pool.corpus.documents[row].abstract.split()[start : start + 3])
        wishes.append(wish_for_subject(text, read_interest(text, pool.matcher.vocabulary)))
        wishes[-1].vector = pool.corpus.vectors[row]
    return [Taste(wishes[start : start + INTERESTS]) for start in range(0, len(wishes), INTERESTS)]


def digests(pool: Pool, tastes: Sequence[Taste]) -> list[set[int]]:
    rounds = (tastes[start : start + READERS_A_ROUND] for start in range(0, len(tastes), READERS_A_ROUND))
    chosen = (Picker(pool, some, pool.corpus.take([])).choose() for some in rounds)
    return [{choice.paper for choice in own} for some in chosen for own in some]


def time_typed_interests(listed: Corpus, space: Space, count: int, device: str) -> str:
    """Time all of picking but reading and embedding the interests. The comparison with the CPU is the warm-up."""
    on_cpu, pool = (pool_of(listed, space, name) for name in ("cpu", device))
    tastes = tastes_of_typed_interests(count, pool)
    expected, found = (digests(one, tastes[:COMPARED_READERS]) for one in (on_cpu, pool))
    shared = sum(map(len, map(set.intersection, expected, found))) / sum(map(len, expected))
    matching = seconds(lambda: pool.matcher.matches([wish for taste in tastes for wish in taste.wishes]))
    picking = seconds(lambda: digests(pool, tastes))
    return (
        f"{count:,} readers of {INTERESTS} typed interests: {picking / count * 1e3:.2f} ms each, of which matching "
        f"takes {matching / count * 1e3:.2f} ms; picks shared with the CPU: {shared:.2%}"
    )


def compare_embedding(papers: Corpus, model: str, device: str) -> str:
    from sentence_transformers import SentenceTransformer

    # A made-up word is several tokens, so these lengths give about as many as real abstracts have.
    texts = [document.text[: 300 + row % 300] for row, document in enumerate(papers.documents)]
    ours = load_encoder(model, device)
    plain = SentenceTransformer(model, device=device).float()
    agreement = (ours.encode(texts[:500]) * plain.encode(texts[:500], normalize_embeddings=True)).sum(1).min()
    rates = len(texts) / seconds(lambda: ours.encode(texts)), len(texts) / seconds(lambda: plain.encode(texts))
    return f"Embedding: {rates[0]:,.0f} papers a second, plain {rates[1]:,.0f}; least cosine {agreement:.4f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", type=int, default=1_000_000, help="readers with likes")
    parser.add_argument("--typing-readers", type=int, default=10_000, help="readers with interests of their own")
    parser.add_argument("--device", default="cuda", help="cpu checks the benchmark itself")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")
    arguments = parser.parse_args()
    try:
        device = choose_device(arguments.device)
    except OperatorError:
        sys.exit("This benchmark needs a GPU and a CUDA build of torch.")
    listed = made_up_papers(5_000, seed=1)
    liked = made_up_papers(20_000, seed=2)
    space = fit_space(listed, Method())
    print(f"Top ten shared with the CPU: {overlap_with_cpu(listed, liked, space, 2_000, device):.2%}", flush=True)
    ranker = prepare(listed, liked, space, arguments.readers, device)
    news = made_up_news(ranker.candidates)
    name = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    print(f"{arguments.readers:,} readers, {len(listed):,} papers, {name}: {seconds(lambda: ranker.pick(news)):.1f} s")
    print(time_typed_interests(listed, space, arguments.typing_readers, device), flush=True)
    print(compare_embedding(listed, arguments.model, device))


if __name__ == "__main__":
    main()
