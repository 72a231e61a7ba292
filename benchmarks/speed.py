"""What one more reader costs on the CPU, beside an SVM a reader, and embedding beside plain sentence-transformers.

"One more reader" is the time that each reader adds to a batch. It grows with the number of their interests, and not
with the number of their likes. Most of it goes on looking up an interest's terms, which is limited by the speed of
memory.
"""

import resource
from functools import partial
from statistics import fmean, median

from sentence_transformers import SentenceTransformer

from benchmarks.peers import SvmPerReader
from benchmarks.population import made_up_news, readers_with_likes, seconds
from benchmarks.tasks import Task, load_papers, load_task, open_cache, parser_with_data
from digest.file_ranking.file_ranker import FileRanker
from digest.ranking.batch_ranker import Ranker
from digest.ranking.documents import Corpus
from digest.ranking.encoder import DEFAULT_MODEL, Encoder
from digest.ranking.features import featurise
from digest.ranking.packed_readers import ReaderRows, Readers, pack
from digest.ranking.parameters import Method

LIKES = 25
HEAVY_LIKES = 5_000
# The lists have 30 readers with so many likes, which is too few to time.
COPIES = 67


def peak_gb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def svm_seconds(task: Task) -> float:
    peer = SvmPerReader(task)
    readers = [reader for reader in task.readers if len(reader.liked) == LIKES]
    return fmean(seconds(partial(peer.rank, reader, 10)) for reader in readers[::3])


def compare_embedding(encoder: Encoder, texts: list[str]) -> None:
    plain = SentenceTransformer(DEFAULT_MODEL, device=encoder.device)
    for name, encode in (("plain sentence-transformers", plain.encode), ("Inbox Papers", encoder.encode)):
        encode(texts[:64])
        print(f"Embedding, {name}: {len(texts) / seconds(partial(encode, texts)):.1f} papers a second")


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--readers", type=int, default=100_000)
    arguments = parser.parse_args()
    cache = open_cache(arguments.vectors)
    method = Method()
    task = load_task(arguments.tasks / "lists", load_papers(arguments.stream), depth=10)
    library, listed = task.documents
    file_ranker = FileRanker(library, listed, cache, method)
    candidates = file_ranker.pool.candidates
    liked = Corpus(list(library.values()), cache.vectors(library))
    examples = featurise(liked, candidates.space, method, "cpu")
    news = made_up_news(candidates)

    def rank(readers: Readers) -> float:
        return seconds(lambda: Ranker(candidates, examples, readers).rank(10))

    def pick(readers: Readers) -> float:
        return seconds(lambda: Ranker(candidates, examples, readers).pick(news))

    one = readers_with_likes(1, LIKES, examples)
    pick(one)
    print(f"One reader's picks from {len(candidates):,} papers: {median(pick(one) for _ in range(9)) * 1e3:.0f} ms")
    rows = {key: row for row, key in enumerate(task.library)}
    people = [reader for reader in task.readers if len(reader.liked) == LIKES] * COPIES
    real = [ReaderRows(votes=[(rows[key], 1) for key in reader.liked]) for reader in people]
    all_of_picking = seconds(lambda: list(file_ranker.rank(iter(people), 10, as_digest=True)))
    crowd = readers_with_likes(arguments.readers, LIKES, examples)
    costs = {
        "the lists' readers, ranked": rank(pack(real, "cpu")) / len(real),
        "the lists' readers, whole digests": pick(pack(real, "cpu")) / len(real),
        "the lists' readers, all of picking": all_of_picking / len(people),
        f"{len(crowd):,} made-up readers, whole digests": pick(crowd) / len(crowd),
    }
    heavy = ReaderRows(votes=[(row % len(examples), 1) for row in range(HEAVY_LIKES)])
    light, mixed = (min(pick(pack(batch, "cpu")) for _ in range(2)) for batch in (real, [*real, heavy]))
    print(f"{len(real):,} readers: {light:.2f} s; with one more of {HEAVY_LIKES:,} likes: {mixed:.2f} s")
    print(f"Peak memory: {peak_gb():.2f} GB", flush=True)
    svm = svm_seconds(task)
    print(f"An SVM a reader: {svm * 1e3:.0f} ms")
    for name, cost in costs.items():
        print(f"One more reader ({name}): {cost * 1e3:.2f} ms, 1/{svm / cost:.0f} of the SVM")
    compare_embedding(cache.encoder(), [document.text for document in file_ranker.pool.corpus.documents[:600]])


if __name__ == "__main__":
    main()
