import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.sources.http import Http
from digest.sources.huggingface import HuggingFace, parse_daily_papers
from digest.sources.records import Attention, SourceError
from tests.support.web_server import Reply, hf_days, hf_item

MONDAY, TUESDAY, WEDNESDAY = (date(2026, 3, day) for day in (23, 24, 25))


def pages(server, since, until, checkpoint=None):
    return HuggingFace(server.url, Http(sleep=lambda _: None)).pages(since, until, checkpoint or {})


def ids(pages):
    return [record.id for page in pages for record in page.records]


def parse(*items):
    return parse_daily_papers(json.dumps(items).encode())


def test_votes_comments_code_and_organisation_are_read():
    item = hf_item(
        "2603.00001", comments=3, upvotes=40, githubRepo="https://example.org/code", projectPage="javascript:x"
    )
    [record] = parse({**item, "organization": {"name": "lab", "fullname": "Example Lab"}}).records
    assert record.attention == Attention(TUESDAY, 40, 3, 0, "https://example.org/code", "", "Example Lab")
    assert record.published == date(2026, 3, 20)


def test_a_long_day_is_paged(source_server):
    items = [hf_item(f"2603.{number:05}") for number in range(130)]
    source_server.answer = lambda request: json.dumps(items[int(request.query["p"]) * 100 :][:100])
    assert len(ids(pages(source_server, TUESDAY, TUESDAY))) == 130


def test_a_day_not_yet_open_and_an_empty_day_are_no_faults(source_server):
    not_open = Reply(json.dumps({"error": '"date" must be less than or equal to "2026-03-24"'}), 400)
    source_server.script(not_open, Reply("[]"), Reply(json.dumps([hf_item("2603.00001")])))
    assert ids(pages(source_server, MONDAY, WEDNESDAY)) == ["2603.00001"]


def test_one_failing_day_does_not_cost_the_others(source_server):
    good = hf_days({"2026-03-23": [hf_item("2603.00001")]})
    source_server.answer = lambda request: Reply("", 500) if request.query["date"] == "2026-03-24" else good(request)
    seen = []
    with pytest.raises(SourceError, match="2026-03-24: HTTP 500"):
        seen.extend(pages(source_server, MONDAY, WEDNESDAY))
    assert ids(seen) == ["2603.00001"]


def test_the_last_two_weeks_are_fetched_again(source_server):
    source_server.script(Reply("[]"))
    *_, last = pages(source_server, MONDAY, WEDNESDAY, {"since": "2026-03-01"})
    assert (len(source_server.requests), last.checkpoint) == (25, {"since": "2026-03-11"})


json_values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("name"), inner),
    max_leaves=3,
)


@given(st.sampled_from(["id", "title", "summary", "authors", "upvotes", "publishedAt", "organization"]), json_values)
def test_a_broken_item_costs_only_itself(name, value):
    page = parse(hf_item("2603.00001", **{name: value}), value, hf_item("2603.00002"))
    assert page.records[-1].id == "2603.00002"
    assert len(page.records) + len(page.problems) == 3


def test_every_recorded_reply_is_read_whole(shared):
    for path in (shared / "data/replies/hf").glob("*/*.json"):
        page = parse_daily_papers(path.read_bytes())
        assert (page.problems, len(page.records)) == ([], len(json.loads(path.read_bytes())))
