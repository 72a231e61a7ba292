"""A guard on the whole path from typed text to a digest.

The interests in typed_interests.jsonl are sample data, and which of the demo's fictional papers answer them is
model-labelled. The rule was not fitted on them.
"""

import json
from pathlib import Path
from statistics import fmean

import pytest

from benchmarks.tasks import documents, load_papers
from digest.demo.sample_papers import SAMPLES
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import read_readers
from digest.ranking.encoder import DEFAULT_MODEL
from digest.ranking.minilm_files import minilm_folder
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

LABELLED = Path(__file__).with_name("typed_interests.jsonl")
TRUTH = {row["id"]: row for row in map(json.loads, LABELLED.read_text().splitlines())}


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
    readers = read_readers(LABELLED, str, pytest.fail)
    mailed = [(TRUTH[reader.id], set(papers)) for reader, papers in ranker.rank(readers, 10, as_digest=True)]
    found = [len(papers & {*row["relevant"]}) / len(row["relevant"]) for row, papers in mailed if row["relevant"]]
    off = [paper not in row["relevant"] + row["neighbours"] for row, papers in mailed for paper in papers]
    assert fmean(found) >= least_found
    assert fmean(off) <= 0.1
    assert min(found) > 0
    assert not any(papers for row, papers in mailed if not row["relevant"])
