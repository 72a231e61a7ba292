"""A guard on the whole path from typed text to a digest: the plainer labelled interests, on the demo's papers."""

import json
from statistics import fmean

import pytest

from benchmarks.tasks import documents, load_papers
from digest.demo.sample_papers import SAMPLES
from digest.doctor.language_model import INTERESTS
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import read_readers
from digest.ranking.encoder import DEFAULT_MODEL
from digest.ranking.minilm_files import minilm_folder
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

TRUTH = {
    row["id"]: row | {"relevant": [key for key in row["relevant"] if key.startswith("sample")]}
    for row in map(json.loads, INTERESTS.read_text().splitlines())
    if not row["id"].startswith("judgement")
}


@pytest.mark.parametrize(("model", "least_found"), [("default", 0.85), ("another", 0.8), ("none", 0.8)])
def test_what_is_mailed_is_what_was_meant(model, least_found, request, tmp_path):
    if model == "another":
        request.getfixturevalue("encoder")
        for file in minilm_folder(DEFAULT_MODEL).iterdir():
            (tmp_path / file.name).symlink_to(file)
    elif model == "default":
        request.getfixturevalue("encoder")
    name = {"default": DEFAULT_MODEL, "another": str(tmp_path), "none": "none"}[model]
    ranker = FileRanker({}, documents(load_papers(SAMPLES)), VectorCache(None, name, "cpu"), Method())
    readers = (reader for reader in read_readers(INTERESTS, str, pytest.fail) if reader.id in TRUTH)
    mailed = [(TRUTH[reader.id], set(papers)) for reader, papers in ranker.rank(readers, 10, as_digest=True)]
    found = [len(papers & {*row["relevant"]}) / len(row["relevant"]) for row, papers in mailed if row["relevant"]]
    off = [paper not in row["relevant"] + row["neighbours"] for row, papers in mailed for paper in papers]
    assert fmean(found) >= least_found
    assert fmean(off) <= 0.1
    assert min(found) > 0
    assert not any(papers for row, papers in mailed if not row["relevant"])
