from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.sources.arxiv import Arxiv, parse_oai
from digest.sources.arxiv_api import parse_atom
from digest.sources.authors import split_authors
from digest.sources.http import Http
from digest.sources.identifiers import parse_arxiv_id
from digest.sources.records import SourceError
from tests.support.web_server import oai_record, oai_reply


def harvest(server, checkpoint=None, sets=()):
    return Arxiv(server.url, Http(sleep=lambda _: None), sets).pages(date(2026, 3, 18), None, checkpoint or {})


def test_tokens_are_followed_and_the_next_harvest_overlaps(source_server):
    source_server.script(oai_reply(oai_record("2603.00001"), token="a%3D1"), oai_reply(oai_record("2603.00002")))
    pages = list(harvest(source_server))
    assert [record.id for page in pages for record in page.records] == ["2603.00001", "2603.00002"]
    assert [request.query for request in source_server.requests] == [
        {"verb": "ListRecords", "metadataPrefix": "arXivRaw", "from": "2026-03-18"},
        {"verb": "ListRecords", "resumptionToken": "a%3D1"},
    ]
    assert pages[-1].checkpoint == {"": {"since": "2026-03-24"}}


def test_an_expired_token_restarts_its_window(source_server):
    source_server.script(oai_reply(error="badResumptionToken"), oai_reply(oai_record("2603.00001")))
    list(harvest(source_server, {"": {"since": "2026-03-10", "token": "old"}}))
    assert source_server.requests[1].query["from"] == "2026-03-10"


def test_a_mistyped_set_is_named_and_the_others_are_fetched(source_server):
    source_server.script(
        oai_reply(error="badArgument"), oai_reply(error="noRecordsMatch"), oai_reply(oai_record("2603.00001"))
    )
    pages = []
    with pytest.raises(SourceError, match=r"^set nope .*badArgument: No\.$"):
        pages.extend(harvest(source_server, sets=["nope", "econ", "cs"]))
    assert len(pages[-1].records) == 1
    assert [position["since"] for position in pages[-1].checkpoint.values()] == [
        "2026-03-18",
        "2026-03-24",
        "2026-03-24",
    ]


def test_a_server_that_repeats_its_token_is_left(source_server):
    source_server.script(oai_reply(token="same"))
    with pytest.raises(SourceError, match="same page"):
        list(harvest(source_server))


@pytest.mark.parametrize(
    ("paper_id", "submitted", "listed_on"),
    [
        ("2603.00001", ["23 Mar 2026"], "2026-03-24"),
        ("2603.00001", ["2 Feb 2026"], "2026-03-24"),  # Held in moderation.
        ("2603.00001", ["2 Mar 2026", "23 Mar 2026"], "2026-03-02"),
        ("1901.00001", ["2 Jan 2019", "23 Mar 2026"], "2019-01-02"),
        ("1901.00001", ["2 Jan 2019"], "2019-01-02"),  # Only its metadata changed.
    ],
)
def test_a_revision_is_not_news(paper_id, submitted, listed_on):
    [record] = parse_oai(oai_reply(oai_record(paper_id, submitted=submitted)).encode()).page.records
    assert (str(record.listed_on), record.version) == (listed_on, len(submitted))


def test_broken_and_deleted_records_cost_only_themselves():
    deleted = '<record><header status="deleted"/></record>'
    reply = oai_reply(oai_record("2603.00001", submitted=["never"]), deleted, oai_record("x"), oai_record("2603.00002"))
    page = parse_oai(reply.encode()).page
    assert ([record.id for record in page.records], len(page.problems)) == (["2603.00002"], 2)


def test_entities_are_not_resolved(tmp_path):
    (tmp_path / "private").write_text("private words")
    reply = oai_reply(oai_record("2603.00001", title="Title X")).replace("Title X", "Title &x;")
    body = f'<!DOCTYPE r [<!ENTITY x SYSTEM "file://{tmp_path}/private">]>{reply}'
    assert parse_oai(body.encode()).page.records[0].title == "Title"


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("A. One (MIT (CSAIL), USA), B. Two, Jr. and\n C. Three", ("A. One", "B. Two Jr.", "C. Three")),
        ("Sandy Anderson, and Roland Example", ("Sandy Anderson", "Roland Example")),
        ("One, A.; Two, B.", ("One, A.", "Two, B.")),
    ],
)
def test_author_lines_become_names(line, names):
    assert split_authors(line) == names


@given(
    st.from_regex(r"[0-9]{4}\.[0-9]{4,5}|hep-th/[0-9]{7}", fullmatch=True),
    st.sampled_from(
        ["{}", "{}v2", "arXiv:{}", "https://arxiv.org/abs/{}v11", "arxiv.org/pdf/{}.pdf", " oai:arXiv.org:{} "]
    ),
)
def test_every_spelling_of_an_id_is_one_id(paper_id, spelling):
    assert parse_arxiv_id(spelling.format(paper_id))[0] == paper_id


def test_recorded_replies_are_read(shared):
    replies = shared / "data/replies"
    full = parse_oai((replies / "arxiv_oai/legacy_listrecords_arXivRaw_full_page.xml").read_bytes())
    assert (len(full.page.records), full.page.problems) == (1000, [])
    assert parse_oai((replies / "arxiv_oai/current_noRecordsMatch.xml").read_bytes()).page.records == []
    [old] = parse_atom((replies / "arxiv_api/id_quant-ph_0201082v1_s0_m100.xml").read_bytes()).records
    assert (old.id, old.categories) == ("quant-ph/0201082", ("quant-ph", "cs.PL"))
    with pytest.raises(SourceError, match="incorrect id format"):
        parse_atom((replies / "arxiv_api/id_abc_s0_m100.xml").read_bytes())
