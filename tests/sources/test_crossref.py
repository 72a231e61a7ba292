import json
from datetime import date

import pytest

from digest.papers.models import JournalFeed, Paper
from digest.papers.store import Stored, store_records
from digest.sources.crossref import ROWS, Crossref, parse_issn, parse_works
from digest.sources.http import Http
from digest.sources.records import SourceError
from tests.support.web_server import Reply, crossref_reply, crossref_work

DAY = date(2026, 3, 24)


@pytest.mark.parametrize("typed", ["0036-8075", " ISSN 00368075", "eISSN: 0036–8075", "issn:0036-8075"])
def test_an_issn_as_people_type_it(typed):
    assert parse_issn(typed) == "0036-8075"


def test_it_follows_the_cursor_at_the_pace_that_the_server_asks_for(source_server):
    pauses = []
    full = crossref_reply(*(crossref_work(number, "Knots") for number in range(ROWS)))
    source_server.script(
        Reply(full, headers={"x-rate-limit-limit": "1", "x-rate-limit-interval": "5s"}), crossref_reply()
    )
    pages = list(Crossref(source_server.url, Http(sleep=pauses.append), "0036-8075").pages(date(2026, 3, 1), DAY, {}))
    assert [request.query["cursor"] for request in source_server.requests] == ["*", "next"]
    assert (pauses, [page.checkpoint["since"] for page in pages]) == ([5], ["2026-03-01", "2026-03-22"])


def test_an_interrupted_fetch_finishes_its_days_from_the_saved_cursor(source_server):
    full = crossref_reply(*(crossref_work(number, "Knots") for number in range(ROWS)))
    source_server.script(full, crossref_reply(), crossref_reply())
    source = Crossref(source_server.url, Http(), "0036-8075")
    saved = next(source.pages(date(2026, 3, 1), DAY, {})).checkpoint
    *_, last = source.pages(date.min, date(2026, 3, 30), saved)
    first, resumed, later = (request.query for request in source_server.requests)
    assert resumed == first | {"cursor": "next"}
    assert (later["cursor"], last.checkpoint) == ("*", {"since": "2026-03-28"})
    assert later["filter"].startswith("from-created-date:2026-03-22,until-created-date:2026-03-30")


def test_a_cursor_that_is_refused_is_given_up(source_server):
    source_server.script(Reply("Bad cursor", 400), crossref_reply(crossref_work(1, "Knots")))
    saved = {"since": "2026-03-01", "until": "2026-03-20", "cursor": "stale"}
    [page] = Crossref(source_server.url, Http(), "0036-8075").pages(DAY, DAY, saved)
    assert (len(page.records), page.checkpoint) == (1, {"since": "2026-03-22"})


def records(*works):
    return parse_works(crossref_reply(*works).encode())[0].records


@pytest.mark.parametrize(
    ("title", "subtitle", "whole"),
    [
        ("Knots: A Short Survey", "a short survey.", "Knots: A Short Survey"),
        ("Knots—a survey of <i>Salix</i>", "A survey of Salix", "Knots—a survey of Salix"),
        ("Knots: a survey: A survey", "", "Knots: a survey"),
        ("Knots", "Knots: a survey", "Knots: a survey"),
        ("Knots:", "a survey", "Knots: a survey"),
        ("Do knots hold?", "A survey", "Do knots hold? A survey"),
        ("Surveying knots", "Survey", "Surveying knots: Survey"),
    ],
)
def test_a_subtitle_comes_once(title, subtitle, whole):
    assert records(crossref_work(1, title) | {"subtitle": [subtitle]})[0].title == whole


@pytest.mark.parametrize(
    ("field", "kind", "other", "is_notice", "is_withdrawn"),
    [
        ("update-to", "correction", 2, True, None),
        ("update-to", "new_version", 2, False, None),
        ("update-to", "correction", 1, False, None),
        ("update-to", "retraction", 1, False, True),
        ("updated-by", "erratum", 2, False, None),
        ("updated-by", "retraction", 2, False, True),
    ],
)
def test_an_update_to_another_doi_is_a_notice(field, kind, other, is_notice, is_withdrawn):
    [record] = records(crossref_work(1, "Knots") | {field: [{"type": kind, "DOI": f"10.1000/{other}"}]})
    assert (record.is_front_matter, record.is_withdrawn) == (is_notice, is_withdrawn)


def test_a_notice_retracts_the_paper_whose_doi_it_names(db):
    store_records(records(crossref_work(1, "Knots")), Stored())
    notice = crossref_work(2, "To our readers") | {"update-to": [{"type": "retraction", "DOI": "10.1000/1"}]}
    store_records(records(notice), Stored())
    assert list(Paper.objects.values_list("key", "standing")) == [("10.1000/1", Paper.Standing.RETRACTED)]


def test_an_unknown_journal_is_named(source_server):
    source_server.script(Reply("Resource not found.", 404))
    with pytest.raises(SourceError, match="knows no journal with the ISSN"):
        list(Crossref(source_server.url, Http(), "4444-4444").pages(DAY, DAY, {}))


def test_the_operator_adds_a_journal_by_its_issn(admin_client, settings, source_server):
    settings.CROSSREF_URL = source_server.url
    source_server.script(crossref_reply(crossref_work(1, "Knots")))
    form = {"name": "Science", "is_on": "on"}
    assert "has a slip" in admin_client.post("/admin/papers/journalfeed/add/", form | {"url": "0036-8076"}).text
    admin_client.post("/admin/papers/journalfeed/add/", form | {"url": "0036-8075"})
    assert JournalFeed.objects.get().url == "issn:0036-8075"


def test_a_recorded_reply_is_read(shared):
    body = json.loads((shared / "data/replies/crossref/journal_works.json").read_text())["body"]
    page, _ = parse_works(json.dumps(body).encode())
    assert (page.problems, page.records[0].id, page.records[0].abstract[:12]) == (
        [],
        "10.7717/peerj.14276",
        "Background: ",
    )
