"""Rules for papers that are like a collection: their nDCG on reading lists, and what each threshold brings a week."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.tasks import Task, category_task, load_papers, load_task, open_cache, parser_with_data
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader
from digest.matching.likeness import Likeness
from digest.matching.wishes import CollectedPapers
from digest.ranking.documents import Corpus, title_hash
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

COLUMNS = ("one", "likes-5", "likes-25", "whole", "two", "mixed", "citeulike", "field-5", "fields")
# As on the page. Importing its values would need Django.
SHORTLIST = 200
MOST_READ = 100
# No threshold, so that every rule ranks as many papers.
ANY = -1.0

Rows = NDArray[np.int64]


class Trial:
    """A task whose readers' likes are taken for collections."""

    def __init__(self, task: Task, cache: VectorCache) -> None:
        self.task = task
        library, candidates = task.documents
        self.ids = list(candidates)
        self.matcher = FileRanker({}, candidates, cache, Method()).pool.matcher
        self.vectors = self.matcher.corpus.vectors.astype(np.float32)
        self.collections: dict[str | int, CollectedPapers] = {}
        for reader in task.readers:
            own = {key: library[key] for key in list(reader.liked)[:MOST_READ]}
            titles = frozenset(title_hash(paper.title) for paper in own.values())
            self.collections[reader.id] = CollectedPapers(Corpus(list(own.values()), cache.vectors(own)), titles)

    def score(self, rule: Callable[["Trial", CollectedPapers], Rows]) -> dict[str, float]:
        ranked = {name: rule(self, own)[: self.task.depth] for name, own in self.collections.items()}
        return self.task.score({name: [self.ids[row] for row in rows] for name, rows in ranked.items()})


def by_mean_vector(trial: Trial, collected: CollectedPapers) -> Rows:
    return np.argsort(-trial.vectors @ collected.read.vectors.mean(0, np.float32))


def by_nearest_paper(trial: Trial, collected: CollectedPapers) -> Rows:
    return np.argsort(-(trial.vectors @ collected.read.vectors.astype(np.float32).T).max(1))


def by_likeness(trial: Trial, collected: CollectedPapers, method: Method, is_shortlisted: bool = False) -> Rows:
    likeness = Likeness(collected, trial.matcher.space, method)
    values = trial.matcher.likeness_by(likeness)
    rows = np.unique(np.argsort(-values)[:, : trial.task.depth])
    if is_shortlisted:
        nearest = np.argsort(-likeness.middles @ trial.vectors.T)
        shares = zip(nearest, likeness.shares_of(SHORTLIST), strict=True)
        rows = np.unique(np.concatenate([own[:count] for own, count in shares]))
    documents = trial.matcher.corpus.take(rows.tolist()).documents
    return np.asarray(rows[likeness.matches(values[:, rows], documents, ANY)[0]])


RULES: Mapping[str, Callable[[Trial, CollectedPapers], Rows]] = {
    "The mean vector": by_mean_vector,
    "The nearest paper's vector": by_nearest_paper,
    "One subject, by words and meaning": partial(by_likeness, method=replace(Method(), kinship=-0.5)),
    "Subjects, by meaning": partial(by_likeness, method=replace(Method(), embedding_share=0.999, kinship=0.1)),
    "Subjects, by words": partial(by_likeness, method=replace(Method(), embedding_share=0)),
    "Subjects, by words and meaning (a followed row)": partial(by_likeness, method=Method()),
    "The same, of a shortlist by meaning (the page)": partial(by_likeness, method=Method(), is_shortlisted=True),
}


def with_more_sizes(lists: Task) -> Task:
    """Add collections of one paper, of all the earlier papers of a list, and of five each from two fields."""
    liked: dict[str | int, Sequence[str]] = {reader.id: reader.liked for reader in lists.readers if reader.liked}
    truth = dict(lists.truth)
    fives = [str(name) for name in liked if str(name).startswith("likes-5/")]
    for name in fives:
        _, subject, number = name.split("/")
        liked[f"one/{name}"], truth[f"one/{name}"] = liked[name][:1], truth[name]
        whole = sorted({key for other, own in liked.items() if f"-25/{subject}/" in str(other) for key in own})
        liked[f"whole/{subject}"] = random.Random(0).sample(whole, len(whole))
        truth[f"whole/{subject}"] = truth[name]
        if (physics := f"likes-5/hep-ml/{number}") != name and physics in liked:
            liked[f"two/{name}"] = [*liked[name], *liked[physics]]
            truth[f"two/{name}"] = [*truth[name], *truth[physics]]
    return replace(lists, readers=[FileReader(name, liked=list(own)) for name, own in liked.items()], truth=truth)


def report_thresholds(trial: Trial, thresholds: Sequence[float]) -> None:
    days = [paper.published for paper in trial.task.candidates.values() if paper.published]
    weeks = ((max(days) - min(days)).days + 1) / 7
    figures = defaultdict(list)
    for name, collected in trial.collections.items():
        likeness = Likeness(collected, trial.matcher.space, Method())
        values = trial.matcher.likeness_by(likeness).max(0)
        wanted = np.isin(trial.ids, [key for group in trial.task.truth[name] for key in group])
        for threshold in thresholds:
            found = values >= threshold
            figures[threshold, str(name).partition("/")[0]].append((found.sum() / weeks, found[wanted].mean()))
    for (threshold, kind), own in sorted(figures.items()):
        rates, recalls = zip(*own, strict=True)
        median, high = np.percentile(rates, [50, 90])
        print(f"| {threshold:.2f} | {kind} | {median:.0f} | {high:.0f} | {fmean(recalls):.2f} |")


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--words-alone", action="store_true", help="only the thresholds, for a site without a model")
    arguments = parser.parse_args()
    cache = VectorCache(None, WORDS_ALONE, "cpu") if arguments.words_alone else open_cache(arguments.vectors)
    stream = load_papers(arguments.stream)
    lists = Trial(with_more_sizes(load_task(arguments.tasks / "lists", stream, depth=100)), cache)
    fields = Trial(category_task(stream), cache)
    if not arguments.words_alone:
        folder = arguments.tasks / "citeulike"
        citeulike = Trial(load_task(folder, load_papers(folder / "candidates.jsonl.gz"), depth=10), cache)
        print(f"| Rule | {' | '.join(COLUMNS)} | mean |\n{'| --- ' * (len(COLUMNS) + 2)}|")
        for name, rule in RULES.items():
            figures = lists.score(rule) | citeulike.score(rule) | fields.score(rule)
            cells = [figures[kind] for kind in COLUMNS]
            print(f"| {name} | {' | '.join(f'{cell:.3f}' for cell in (*cells, fmean(cells)))} |", flush=True)
    print(f"\n| Threshold | Collection | Papers a week, median | 90th percentile | Recall |\n{'| --- ' * 5}|")
    for trial in (lists, fields):
        report_thresholds(trial, (0.10, 0.12, 0.14) if arguments.words_alone else (0.18, 0.20, 0.22))


if __name__ == "__main__":
    main()
