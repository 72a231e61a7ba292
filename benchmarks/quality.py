"""The ranker's nDCG beside both peers' methods, and what it loses without each ingredient.

The order is that of relevance alone, as `rank` prints it, with the same settings for every task. The tasks from reading
lists score the top 100, and `citeulike` the top 10.

Two tasks check other fields, and score the top 50. `field-5` finds an arXiv category's later papers from 5 earlier
ones, and `fields` finds three categories' from 45.

Screening scores the top 20. Experts kept or rejected each abstract for a review of a class of drugs, so the rejected
ones are near misses. Each of 40 readers likes 5 kept papers (`likes-only`), and then also dislikes 15 rejected ones
(`dislikes`).
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from benchmarks.peers import MeanSimilarity, SvmPerReader
from benchmarks.tasks import Task, category_task, load_papers, load_task, open_cache, parser_with_data
from digest.file_ranking.file_ranker import FileRanker
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

TASKS = ("phrase", "likes-5", "likes-25", "mixed", "citeulike")
OTHER_FIELDS = ("field-5", "fields")
SCREENING = ("likes-only", "dislikes")
COLUMNS = (*TASKS, "mean", *OTHER_FIELDS, *SCREENING)
WITHOUT = {
    "embeddings": replace(Method(), embedding_share=0),
    "tf-idf": replace(Method(), embedding_share=1),
    "word pairs": replace(Method(), word_pairs=False),
    "extra weight on titles": replace(Method(), title_repeats=1),
    "categories": replace(Method(), category_repeats=0),
    "discounting ordinary papers": replace(Method(), background_rank=0),
    "borrowed likes": replace(Method(), borrowed_likes=0),
    "stress on shared terms": replace(Method(), shared_term_power=0),
    "grouping likes": replace(Method(), max_liked_interests=1),
    "evening out a like's terms": replace(Method(), liked_weight_power=1),
    "leaving out figures": replace(Method(), reads_figures=True),
    "dislikes sharing their push": replace(Method(), dislike_crowding_power=0),
}

Ranking = Mapping[str | int, Sequence[str]]


def ours(method: Method, cache: VectorCache, task: Task) -> Ranking:
    ranker = FileRanker(*task.documents, cache, method)
    return {reader.id: papers for reader, papers in ranker.rank(iter(task.readers), task.depth)}


def svm(task: Task) -> Ranking:
    peer = SvmPerReader(task)
    return {reader.id: peer.rank(reader, task.depth) for reader in task.readers if reader.liked}


def mean_similarity(cache: VectorCache, task: Task) -> Ranking:
    peer = MeanSimilarity(task, cache)
    return {reader.id: peer.rank(reader, task.depth) for reader in task.readers}


def report(name: str, tasks: Sequence[Task], rank: Callable[[Task], Ranking]) -> None:
    figures = {kind: figure for task in tasks for kind, figure in task.score(rank(task)).items()}
    if figures.keys() >= set(TASKS):
        figures["mean"] = fmean(figures[kind] for kind in TASKS)
    cells = [f"{figures[kind]:.3f}" if kind in figures else "–" for kind in COLUMNS]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--quick", action="store_true", help="only the production ranker")
    arguments = parser.parse_args()
    cache = open_cache(arguments.vectors)
    stream = load_papers(arguments.stream)
    citeulike = arguments.tasks / "citeulike"
    screening = arguments.tasks / "screening"
    tasks = [
        load_task(arguments.tasks / "lists", stream, depth=100),
        load_task(citeulike, load_papers(citeulike / "candidates.jsonl.gz"), depth=10),
        category_task(stream),
        load_task(screening, load_papers(screening / "candidates.jsonl.gz"), depth=20),
    ]
    columns = ("Method", *COLUMNS)
    print(f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|")
    report("Inbox Papers", tasks, partial(ours, Method(), cache))
    if not arguments.quick:
        report("tf-idf and an SVM a reader", tasks, svm)
        report("Mean embedding similarity", tasks, partial(mean_similarity, cache))
        for ingredient, method in WITHOUT.items():
            report(f"Without {ingredient}", tasks, partial(ours, method, cache))


if __name__ == "__main__":
    main()
