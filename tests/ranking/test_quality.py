import json
import shutil
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

import pytest

from benchmarks.quality import mean_similarity, ours, svm
from benchmarks.tasks import documents, load_papers, load_task, open_cache
from digest.demo.sample_papers import SAMPLES
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader, read_readers
from digest.ranking.encoder import DEFAULT_MODEL
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache


def test_the_ranker_is_ahead_of_both_peers_on_what_real_people_saved(shared, tmp_path):
    folder = shared / "ranking/citeulike"
    task = load_task(folder, load_papers(folder / "candidates.jsonl.gz"), depth=10)
    cache = open_cache(shutil.copyfile(shared / "ranking/vectors.npz", tmp_path / "vectors.npz"))
    rankings = ours(Method(), cache, task), svm(task), mean_similarity(cache, task)
    our_figure, *peers = (task.score(ranking)["citeulike"] for ranking in rankings)
    assert our_figure > max(peers) + 0.01


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "none"])
def test_two_likes_find_the_rest_of_their_field_among_the_sample_papers(encoder, tmp_path, model):
    """This one needs no data from outside, so it always runs."""
    papers = documents(load_papers(SAMPLES))
    fields = defaultdict(list)
    for key, paper in papers.items():
        fields[paper.categories[0]].append(key)
    lines = [json.dumps({"id": field, "liked": keys[:2]}) for field, keys in fields.items() if len(keys) > 4]
    (tmp_path / "readers.jsonl").write_text("\n".join(lines))
    readers = read_readers(tmp_path / "readers.jsonl", str, pytest.fail)
    found = []
    for reader, ranked in FileRanker(papers, papers, VectorCache(None, model, "cpu"), Method()).rank(readers, 20):
        wanted = set(fields[reader.id][2:])
        found.append(len(wanted.intersection(ranked[: len(wanted)])) / len(wanted))
    assert fmean(found) >= 0.95


def test_the_order_of_relevance_gives_matches_no_head_start():
    ranker = FileRanker({}, documents(load_papers(SAMPLES)), VectorCache(None, "none", "cpu"), Method(borrowed_likes=0))
    readers = [FileReader(key, [paper.title]) for key, paper in list(ranker.papers.items())[::5]]
    with_matches = list(ranker.rank(iter(readers), 10))
    ranker.pool.matcher.rule = replace(ranker.pool.matcher.rule, threshold=2)
    assert list(ranker.rank(iter(readers), 10)) == with_matches
