import json
from datetime import date

import pytest

from digest.papers.models import JournalFeed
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
