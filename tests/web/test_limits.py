from contextlib import ExitStack
from datetime import timedelta
from ipaddress import ip_network

import pytest

from digest.web import limits
from digest.web.limits import limiting_concurrent_work
from digest.web.proxies import client_of


@pytest.mark.parametrize(("kind", "method"), [("search", "get"), ("preview", "post")])
def test_a_client_is_refused_for_the_rest_of_the_minute(db, clock, client, monkeypatch, kind, method):
    monkeypatch.setattr(limits, "SECONDS_A_REQUEST", 1_000)
    ask = getattr(client, method)
    assert [ask(f"/{kind}").status_code for _ in range(61)] == [200] * 60 + [429]
    assert ask(f"/{kind}", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 429
    assert ask(f"/{kind}", REMOTE_ADDR="192.0.2.1").status_code == 200
    clock.shift(timedelta(minutes=1))
    assert ask(f"/{kind}").status_code == 200


def test_every_costly_page_is_refused_in_the_same_words(reader, client, monkeypatch):
    for kind in ("search", "preview", "paper", "export"):
        monkeypatch.setitem(limits.A_MINUTE, kind, 0)
    exports = "/me/data.json", "/me/likes.bib", "/me/saved.ris"
    for path in ("/search?q=knots", "/api/v1/search?q=knots", "/papers/knots", "/me", "/me/why", *exports):
        refused = client.get(path)
        assert (refused.status_code, refused["Retry-After"]) == (429, "60")
        assert limits.SLOW_DOWN in refused.text


@pytest.mark.parametrize(
    ("peer", "forwarded", "expected"),
    [
        ("192.0.2.9", "192.0.2.1", "192.0.2.9"),
        ("10.0.0.1", "192.0.2.7, 192.0.2.1", "192.0.2.1"),
        ("::ffff:10.0.0.1", "192.0.2.1, 10.0.0.2", "192.0.2.1"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "192.0.2.7, 192.0.2.1:4711", "192.0.2.1"),
        ("10.0.0.1", "[2001:db8::1]:4711", "2001:db8::/64"),
        ("10.0.0.1", "192.0.2.7, unknown", "10.0.0.1"),
        ("2001:db8::1:2", "", "2001:db8::/64"),
    ],
)
def test_only_our_own_proxies_are_believed(rf, settings, peer, forwarded, expected):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/8")]
    assert client_of(rf.get("/", REMOTE_ADDR=peer, headers={"X-Forwarded-For": forwarded})) == expected


def test_a_slow_search_counts_as_several_but_never_as_a_whole_minute(db, clock, client, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS_A_REQUEST", 1e-9)
    assert [client.get("/search?q=of+the").status_code for _ in range(3)] == [200, 200, 429]


def test_only_the_library_takes_a_large_request(reader, client):
    assert client.post("/subscribe", {"email": "x" * 2_000_001}).status_code == 413
    assert "larger than 20 MB" in client.post("/me/library", {"pasted": "x"}, CONTENT_LENGTH="30000000").text


def test_costly_pages_leave_threads_for_the_rest(sample_papers, client, rf):
    def ask(address):
        pages = client.get("/search?q=galaxy", REMOTE_ADDR=address), client.post("/preview", REMOTE_ADDR=address)
        return [page.status_code for page in (*pages, client.get("/papers/sample-01", REMOTE_ADDR=address))]

    with ExitStack() as at_work:
        for _ in range(3):
            at_work.enter_context(limiting_concurrent_work(rf.get("/", REMOTE_ADDR="192.0.2.1")))
        assert (ask("192.0.2.1"), ask("192.0.2.2")) == ([429, 429, 200], [200] * 3)
        for _ in range(2):
            at_work.enter_context(limiting_concurrent_work(rf.get("/", REMOTE_ADDR="192.0.2.3")))
        assert ask("192.0.2.2") == [429, 429, 200]
    assert ask("192.0.2.1") == [200] * 3
