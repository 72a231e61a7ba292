import shutil

from benchmarks.quality import mean_similarity, ours, svm
from benchmarks.tasks import load_papers, load_task, open_cache
from digest.ranking.parameters import Method


def test_the_ranker_is_ahead_of_both_peers_on_what_real_people_saved(shared, tmp_path):
    folder = shared / "ranking/citeulike"
    task = load_task(folder, load_papers(folder / "candidates.jsonl.gz"), depth=10)
    cache = open_cache(shutil.copyfile(shared / "ranking/vectors.npz", tmp_path / "vectors.npz"))
    rankings = ours(Method(), cache, task), svm(task), mean_similarity(cache, task)
    our_figure, *peers = (task.score(ranking)["citeulike"] for ranking in rankings)
    assert our_figure > max(peers) + 0.01
