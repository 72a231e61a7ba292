from contextlib import nullcontext

import pytest

from benchmarks.servers import free_port
from digest.sources import http
from digest.sources.http import Http
from digest.sources.huggingface import parse_daily_papers
from digest.sources.records import SourceError
from tests.support.web_server import Reply


def test_faults_are_retried_with_growing_waits_and_a_turn_each(source_server):
    source_server.script(Reply("down", 503), Reply("<html>Back soon"), Reply('{"error": "busy"}'), Reply("[]"))
    waits, turns = [], []
    Http(lambda: nullcontext(turns.append(1)), waits.append).get(source_server.url, {}, parse_daily_papers)
    assert (waits, len(turns)) == ([1, 2, 4], 4)
    assert source_server.requests[0].headers["User-Agent"].startswith("inbox-papers/")


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "30"}, 30),
        ({"Retry-After": "Wed, 25 Mar 2026 12:01:00 GMT"}, 60),
        ({"Retry-After": "soon"}, 1),
        ({"RateLimit": '"api";r=0;t=120'}, 121),
        ({"RateLimit": '"api";r=7;t=120', "Retry-After": "5"}, 5),
    ],
)
def test_the_server_says_how_long_to_wait(source_server, clock, headers, wait):
    source_server.script(Reply("", 429, headers), Reply("ok"))
    waits = []
    assert Http(sleep=waits.append).get(source_server.url, {}, bytes) == b"ok"
    assert waits == [wait]


def test_a_wait_of_hours_is_left_to_the_schedule(source_server):
    source_server.script(Reply("", 429, {"Retry-After": "7200"}))
    with pytest.raises(SourceError) as failure:
        Http().get(source_server.url, {}, bytes)
    assert (failure.value.retry_after, len(source_server.requests)) == (7200, 1)


def test_a_refusal_is_not_retried(source_server):
    with pytest.raises(SourceError, match="HTTP 404"):
        Http().get(source_server.url, {}, bytes)
    assert len(source_server.requests) == 1


def test_silence_times_out(source_server):
    source_server.script(Reply("late", delay=1))
    with pytest.raises(SourceError, match="no answer"):
        Http(sleep=lambda _: None, timeout=0.05).get(source_server.url, {}, bytes)


def test_a_closed_port_gives_up():
    waits = []
    with pytest.raises(SourceError, match="no answer"):
        Http(sleep=waits.append).get(f"http://127.0.0.1:{free_port()}", {}, bytes)
    assert len(waits) == http.ATTEMPTS - 1


def test_an_endless_reply_is_cut_off(source_server, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 1_000)
    source_server.script(Reply("x" * 2_000))
    with pytest.raises(SourceError, match="larger than"):
        Http().get(source_server.url, {}, bytes)
