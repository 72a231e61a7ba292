from datetime import date, timedelta

import pytest
from django.utils import timezone

from digest.errors import OperatorError
from digest.papers import configured_sources
from digest.papers.catalogue import failing_sources, why_not_ready, why_stale
from digest.papers.fetching import choose_sources, due_sources, fetch_due, fetch_now, window_of
from digest.papers.models import FetchProblem, Paper, SourceState
from digest.sources import arxiv
from digest.sources.http import Http
from tests.support.web_server import Reply, hf_days, hf_item, oai_record, oai_reply

EMPTY_FEED = '<feed xmlns="http://www.w3.org/2005/Atom"/>'


@pytest.fixture
def routes(db, clock, settings, source_server, monkeypatch):
    monkeypatch.setattr(arxiv, "SECONDS_BETWEEN_REQUESTS", 0)
    settings.HF_PAPERS_URL = source_server.url
    settings.ARXIV_OAI_URL, settings.ARXIV_API_URL = f"{source_server.url}/oai", f"{source_server.url}/query"
    routes = {"/api/daily_papers": hf_days({}), "/oai": lambda _: oai_reply(), "/query": lambda _: EMPTY_FEED}
    source_server.answer = lambda request: routes[request.path](request)
    return routes


def test_a_source_that_is_down_is_recorded_and_stops_nothing_else(routes):
    routes["/api/daily_papers"] = lambda _: Reply("gone", 403)
    routes["/oai"] = lambda _: oai_reply(oai_record("2603.00001"), oai_record("2603.00002", title=""))
    fetch_due()
    assert Paper.objects.get().key == "2603.00001"
    assert failing_sources() == ["Hugging Face"]
    assert FetchProblem.objects.get(source="arxiv").message == "oai:arXiv.org:2603.00002: the title is empty"


def test_a_harvest_resumes_at_the_page_where_it_stopped(routes, source_server):
    first = oai_reply(oai_record("2603.00001"), token="second")
    routes["/oai"] = lambda request: Reply("", 403) if "resumptionToken" in request.query else first
    fetch_now("arxiv", None)
    routes["/oai"] = lambda _: oai_reply(oai_record("2603.00002"))
    fetch_now("arxiv", None)
    assert [request.query.get("resumptionToken") for request in source_server.requests] == [None, "second", "second"]
    assert (Paper.objects.count(), failing_sources()) == (2, [])


def test_sources_keep_to_their_schedule_and_votes_grow(routes, clock):
    routes["/api/daily_papers"] = hf_days({"2026-03-24": [hf_item("2603.00001", upvotes=2)]})
    assert [report.source for report in fetch_due()] == ["hf", "arxiv"]
    assert fetch_due() == []
    routes["/api/daily_papers"] = hf_days({"2026-03-24": [hf_item("2603.00001", upvotes=50)]})
    clock.shift(timedelta(hours=1))
    assert [report.source for report in fetch_due()] == ["hf"]
    assert Paper.objects.get().upvotes == 50


def test_the_chosen_sources_and_fields_are_fetched_at_once(routes, source_server):
    fetch_due()
    source_server.requests.clear()
    choose_sources(sources=["arxiv"], arxiv_sets=["math", "physics:quant-ph"])
    assert [report.source for report in fetch_due()] == ["arxiv"]
    assert [request.query["set"] for request in source_server.requests] == ["math", "physics:quant-ph"]
    assert due_sources() == []


def test_a_choice_during_a_fetch_ends_it_and_is_fetched_next(routes, source_server):
    routes["/oai"] = lambda request: oai_reply(token="" if "set" in request.query else "more")
    choose_sources(sources=["arxiv"])
    fetch_due(lambda _: source_server.requests and choose_sources(arxiv_sets=["math"]))
    assert SourceState.objects.get().succeeded_at is None
    fetch_due()
    assert [request.query.get("set") for request in source_server.requests] == [None, "math"]
    assert SourceState.objects.get().succeeded_at


def test_a_source_that_was_off_for_months_starts_with_the_last_week(routes, source_server, clock):
    fetch_due()
    choose_sources(sources=[])
    clock.shift(timedelta(days=90))
    choose_sources(sources=["arxiv"])
    fetch_due()
    assert source_server.requests[-1].query["from"] == str(timezone.now().date() - timedelta(days=7))


def test_a_revised_old_paper_is_not_stored_as_news(routes):
    routes["/oai"] = lambda _: oai_reply(oai_record("1901.00001", submitted=["2 Jan 2019", "23 Mar 2026"]))
    fetch_due()
    assert not Paper.objects.exists()


def test_after_downtime_the_gap_is_filled(routes, clock, source_server):
    fetch_now("arxiv", None)
    clock.shift(timedelta(days=21))
    routes["/oai"] = lambda _: oai_reply(oai_record("2603.00001", changed="2026-03-26"))
    fetch_now("arxiv", None)
    assert (source_server.requests[-1].query["from"], Paper.objects.count()) == ("2026-03-24", 1)


def test_a_featured_paper_gets_its_categories_from_arxiv(routes):
    routes["/api/daily_papers"] = hf_days({"2026-03-24": [hf_item("2501.00001")]})
    entry = "<entry><id>http://arxiv.org/abs/2501.00001v2</id><title>T</title><published>2025-01-02</published>"
    routes["/query"] = lambda _: EMPTY_FEED.replace("/>", f'>{entry}<category term="cs.CL"/></entry></feed>')
    fetch_due()
    assert Paper.objects.values_list("categories", "listed_on").get() == (["cs.CL"], date(2026, 3, 24))


def test_a_window_leaves_the_schedule_alone(routes, source_server):
    fetch_now("arxiv", window_of(date(2026, 2, 1), date(2026, 2, 3)))
    assert (source_server.requests[0].query["until"], SourceState.objects.get().checkpoint) == ("2026-02-03", {})


def test_no_digest_is_composed_in_the_middle_of_a_fetch(routes):
    seen = set()
    fetch_due(lambda report: seen.add(why_not_ready()))
    assert seen == {"papers are being fetched"}


def test_impossible_requests_are_refused(clock, settings):
    with pytest.raises(OperatorError, match="is after"):
        window_of(date(2026, 3, 20), date(2026, 3, 1))
    settings.DIGEST_SOURCES = ["arvix"]
    with pytest.raises(OperatorError, match="arvix"):
        configured_sources.sources_in_settings()


def test_a_dated_fetch_after_downtime_does_not_hide_the_gap(routes, clock):
    routes["/oai"] = lambda _: oai_reply(oai_record("2603.00001"))
    fetch_now("arxiv", None)
    clock.shift(timedelta(days=21))
    routes["/oai"] = lambda _: oai_reply()
    fetch_now("arxiv", window_of(date(2026, 4, 13), None))
    assert "no fetch from arXiv" in why_stale()
    routes["/oai"] = lambda _: oai_reply(oai_record("2603.00002", date(2026, 3, 26), ["25 Mar 2026"]))
    fetch_now("arxiv", None)
    assert Paper.objects.count() == 2


def test_papers_whose_source_text_was_not_kept_are_read_again_once(routes, source_server):
    routes["/oai"] = lambda _: oai_reply(oai_record("2603.00001"), oai_record("2603.00002", title="Gone from arXiv"))
    fetch_now("arxiv", None)
    Paper.objects.update(tex_title=None)
    routes["/oai"] = lambda _: oai_reply()
    routes["/query"] = lambda _: EMPTY_FEED.replace(
        "/>",
        r"><entry><id>http://arxiv.org/abs/2603.00001v1</id><title>In $\widetilde{O}(n)$ time</title>"
        "<summary>Fast.</summary><published>2026-03-20</published></entry></feed>",
    )
    fetch_now("arxiv", None)
    fetch_now("arxiv", None)
    assert list(Paper.objects.order_by("key").values_list("title", "tex_title")) == [
        ("In Õ(n) time", r"In $\widetilde{O}(n)$ time"),
        ("Gone from arXiv", ""),
    ]
    assert [request.path for request in source_server.requests].count("/query") == 1


def test_arxiv_is_asked_again_when_it_throttles_with_406(routes, settings):
    replies = iter([Reply("", 406), EMPTY_FEED])
    routes["/query"] = lambda _: next(replies)
    http = configured_sources.arxiv_http(Http(sleep=lambda seconds: None))
    assert http.get(settings.ARXIV_API_URL, {}, bytes.decode) == EMPTY_FEED
