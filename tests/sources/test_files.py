import gzip
import json
from datetime import date

import pytest

from digest.sources.files import read_papers
from digest.sources.records import PaperRecord, SourceError
from tests.support.web_server import hf_item, oai_record, oai_reply

ROW = {"id": "2603.00001", "title": "T", "abstract": "A", "authors": ["A. One", "B. Two"], "published": "2026-03-04"}
LINE = json.dumps(ROW)


@pytest.fixture
def read(tmp_path):
    def read(content, name="papers.jsonl"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        pages = list(read_papers(tmp_path / name))
        return [record for page in pages for record in page.records], [one for page in pages for one in page.problems]

    return read


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        f"\ufeff\r\n{LINE}\r\n\r\n",
        json.dumps({name.title(): value for name, value in ROW.items()}),
        json.dumps({**ROW, "id": "arXiv:2603.00001v3", "authors": "A. One and B. Two"}),
        *(
            json.dumps({**ROW, "published": day})
            for day in ("2026/3/4", "4 March 2026", "Mar 4, 2026", "2026-03-04T10:00Z")
        ),
    ],
)
def test_a_paper_reads_the_same_however_it_was_written(read, text):
    day = date(2026, 3, 4)
    assert read(text) == ([PaperRecord("2603.00001", "T", "A", ("A. One", "B. Two"), (), day, day)], [])


def test_gzip_and_saved_replies_are_read(read):
    assert read(gzip.compress(LINE.encode()), "papers.jsonl.gz")[0][0].title == "T"
    assert read(json.dumps([hf_item("2603.00002")]))[0][0].attention.upvotes == 1
    assert read(oai_reply(oai_record("2603.00003")))[0][0].version == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not JSON"),
        ('{"id": "a"}', "'title' is missing"),
        ('{"id": 2603.1, "title": "T"}', "put it in quotes"),
        ('{"id": "a", "title": "T", "published": "03/04/2026"}', "YYYY-MM-DD"),
        ('{"id": "a", "title": "T", "authors": [1]}', "not text"),
        ('{"a":' * 50_000, "recursion"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_line_is_named_and_costs_only_itself(read, line, cause):
    records, [problem] = read(f"{LINE}\n{line}\n{LINE}")
    assert len(records) == 2
    assert problem.startswith("line 2")
    assert cause in problem


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (LINE.encode("utf-16"), "a.jsonl", "UTF-8"),
        (gzip.compress(LINE.encode())[:-9], "a.gz", "ended before"),
        (b"x" * 1_000_001, "a.jsonl", "longer than 1 MB"),
        (f"[{LINE}]", "a.json", "one paper a line"),
    ],
    ids=["utf-16", "cut short", "endless line", "list"],
)
def test_an_unreadable_file_names_the_cause(read, content, name, cause):
    with pytest.raises(SourceError, match=cause):
        read(content, name)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_lines_may_end_in_any_way(tmp_path, ending):
    lines = ['{"id": "a", "title": "Å\u2028knot"}'.encode(), b"\xff", b'{"id": "b", "title": "Ropes"}']
    (path := tmp_path / "papers.jsonl").write_bytes(ending.join(lines))
    [page] = read_papers(path)
    assert [record.title for record in page.records] == ["Å\u2028knot", "Ropes"]
    assert page.problems == ["line 2: not UTF-8 text; save the file as UTF-8"]
