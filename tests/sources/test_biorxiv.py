from datetime import date

import pytest

from digest.sources.biorxiv import Biorxiv, parse_details
from digest.sources.http import Http
from digest.sources.records import SourceError
from tests.support.web_server import biorxiv_reply, biorxiv_row


def read(**fields):
    return parse_details(biorxiv_reply(biorxiv_row(1, **fields)).encode())[0].records[0]


@pytest.fixture
def fetch(source_server, clock):
    def fetch(checkpoint):
        return list(Biorxiv(source_server.url, Http(), "medrxiv").pages(date(2026, 3, 18), None, checkpoint))

    return fetch


def test_it_advances_by_what_came_and_stops_on_an_empty_page(fetch, source_server):
    source_server.script(*(biorxiv_reply(*map(biorxiv_row, rows), total=100) for rows in ([1, 2], [3], [])))
    assert fetch({})[-1].checkpoint == {"since": "2026-03-23"}
    assert [request.path for request in source_server.requests] == [
        f"/details/medrxiv/2026-03-18/2026-03-25/{cursor}/json" for cursor in (0, 2, 3)
    ]


def test_a_fetch_that_was_cut_short_finishes_its_days_and_then_the_days_since(fetch, source_server):
    source_server.script(biorxiv_reply())
    fetch({"since": "2026-03-01", "until": "2026-03-10", "cursor": 60})
    assert [request.path.split("/")[3:6] for request in source_server.requests] == [
        ["2026-03-01", "2026-03-10", "60"],
        ["2026-03-08", "2026-03-25", "0"],
    ]


def test_a_server_that_ignores_the_cursor_is_given_up(fetch, source_server):
    source_server.script(biorxiv_reply(biorxiv_row(1), total=100))
    with pytest.raises(SourceError, match="same page"):
        fetch({})


def test_a_row_is_read_with_its_typesetting_undone():
    record = read(abstract="BackgroundTNF-{alpha} [&ge;] 5 {x}. O_LIOneC_LI O_FIG O_LINKSMALLFIG WIDTH=200 C_FIG")
    assert (record.abstract, record.authors) == ("Background: TNF-α ≥ 5 {x}. One", ("A. Example", "B. C. Sample"))
    assert (record.categories, record.publication, record.is_withdrawn) == (("biorxiv.cell_biology",), None, False)


def test_a_later_version_is_not_news():
    assert read(version="3", doi="10.1101/2025.01.02.123456").listed_on == date(2025, 1, 2)
    assert read(version="2", doi="10.1101/123456").listed_on.year == 2019


def test_publication_and_withdrawal():
    assert read(published="10.1000/ABC").publication.doi == "10.1000/abc"
    assert (read(type="WITHDRAWN").is_withdrawn, read(title="WITHDRAWN: Cells").title) == (True, "Cells")
