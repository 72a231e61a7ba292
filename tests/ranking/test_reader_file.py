import json

import pytest

from digest.file_ranking.reader_file import read_readers


def test_half_a_surrogate_pair_does_not_reach_the_model(tmp_path):
    path = tmp_path / "readers.jsonl"
    path.write_text(json.dumps({"id": 1, "interests": ["knot \ud83dtheory", "\0"], "typed": "braids\udc00"}))
    [reader] = read_readers(path, str, on_problem=pytest.fail)
    assert (reader.interests, reader.typed) == (["knot theory"], "braids")
