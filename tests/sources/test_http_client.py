"""Real sockets that never finish, or send far too much."""

import gzip
import socket
import ssl
import subprocess
import threading
import tracemalloc
import zlib
from contextlib import closing

import pytest

from benchmarks.servers import free_port
from digest.sources.http import Http, read_json
from digest.sources.http_client import Call, CallError, Client, send
from digest.sources.records import SourceError
from tests.support.raw_server import dripping, flooding, raw_server
from tests.support.web_server import Reply

OK = b"HTTP/1.1 200 OK\r\n"


def failure_of(url, seconds=10, **more):
    with pytest.raises(CallError) as failure:
        send(Call("GET", url, seconds, follows_redirects=True, **more))
    return failure.value


@pytest.mark.parametrize("start", [OK + b"X: ", OK + b"\r\n", OK + b"Transfer-Encoding: chunked\r\n\r\n1;"])
def test_a_reply_that_drips_is_cut_off(start):
    with raw_server(lambda: dripping(start)) as server:
        failure = failure_of(server.url, 0.5)
        assert ("took too long" in str(failure), failure.was_sent, server.hung_up.wait(10)) == (True, True, True)


def test_a_handshake_that_drips_has_sent_nothing():
    # The start of a TLS record of 16,000 bytes.
    with raw_server(lambda: dripping(b"\x16\x03\x03\x3e\x80")) as server:
        assert not failure_of(server.url.replace("http", "https"), 0.5).was_sent
        assert server.hung_up.wait(10)


def test_over_tls_a_named_authority_is_trusted_and_a_drip_is_cut_off(tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext".split()
    subprocess.run([*make, "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with raw_server(lambda: dripping(OK + b"X: "), tls) as server, closing(Client(str(certificate))) as client:
        with pytest.raises(CallError, match="took too long"):
            client.send(Call("GET", server.url, 1))
        assert (server.hung_up.wait(10), len(server.requests)) == (True, 1)
        untrusted = failure_of(server.url)
        assert ("certificate" in str(untrusted), untrusted.was_sent) == (True, False)


def test_a_name_that_is_found_too_late_gets_no_request(monkeypatch):
    may_answer = threading.Event()
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *asked: may_answer.wait(10) and look_up(*asked))
    with raw_server(lambda: [OK]) as server:
        assert not failure_of(server.url, 0.2).was_sent
        may_answer.set()
        assert (server.hung_up.wait(10), server.requests) == (True, [])


@pytest.mark.parametrize("url", ["http://127.0.0.1:{}", "ftp://127.0.0.1", "http://[", ""])
def test_an_address_that_leads_nowhere_has_sent_nothing(url):
    assert not failure_of(url.format(free_port())).was_sent


def test_all_redirects_share_the_deadline_and_are_counted(source_server):
    source_server.script(Reply("", 302, {"Location": "/again"}, delay=0.1))
    assert "took too long" in str(failure_of(source_server.url, 0.5))
    source_server.script(Reply("", 302, {"Location": "/again"}))
    assert "redirected more than" in str(failure_of(source_server.url))


def test_the_body_of_a_redirect_is_not_read_and_another_host_gets_no_key(source_server):
    source_server.script(Reply("here"))
    moved = f"HTTP/1.1 302 Found\r\nLocation: {source_server.url}\r\n\r\n".encode()
    with raw_server(lambda: flooding(moved)) as server:
        assert Http(headers={"Authorization": "Bearer key"}).get(server.url, {}, bytes) == b"here"
    assert "Authorization" not in source_server.requests[0].headers


@pytest.mark.parametrize(("status", "words"), [(200, "larger than 1 MB"), (404, "larger than 1 MB"), (503, "HTTP 503")])
def test_an_endless_body_is_cut_off(status, words):
    with (
        raw_server(lambda: flooding(b"HTTP/1.1 %d X\r\n\r\n" % status)) as server,
        pytest.raises(SourceError, match=words),
    ):
        Http(attempts=1, max_bytes=1_000_000).get(server.url, {}, bytes)


@pytest.mark.parametrize(
    ("label", "pack"),
    [
        ("gzip", gzip.compress),
        ("Deflate", zlib.compress),
        ("gzip, identity, deflate", lambda body: zlib.compress(gzip.compress(body))),
        ("UTF-8", bytes),
    ],
)
def test_a_packed_body_is_unpacked_whole(source_server, label, pack):
    body = b"Knots hold. " * 50_000
    source_server.script(Reply(pack(body), headers={"Content-Encoding": label}))
    assert send(Call("GET", source_server.url, 10)).body == body


def test_a_body_that_is_packed_twice_is_never_held_beyond_the_cap(source_server):
    source_server.script(
        Reply(gzip.compress(gzip.compress(bytes(30_000_000))), 200, {"Content-Encoding": "gzip, gzip"})
    )
    failure_of(source_server.url)  # The first call also imports.
    tracemalloc.start()
    try:
        assert "larger than 1 MB" in str(failure_of(source_server.url))
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("label", "words"), [("br", "packed with br"), ("gzip," * 9, "more than 3"), ("gzip", "header")]
)
def test_a_packing_that_cannot_be_undone_is_named(source_server, label, words):
    source_server.script(Reply("plain", headers={"Content-Encoding": label}))
    assert words in str(failure_of(source_server.url))


def test_a_client_keeps_its_connection_and_replaces_one_that_it_cut():
    def answer_once():
        yield OK + b"Content-Length: 0\r\n\r\n"
        second_call.wait(10)
        yield from dripping(OK + b"X: ")

    second_call = threading.Event()
    with raw_server(answer_once) as server, closing(Client()) as client:
        assert client.send(Call("GET", server.url, 10)).is_success
        with pytest.raises(CallError) as failure:
            client.send(Call("GET", server.url, 0.3))
        assert (failure.value.was_sent, len(server.requests)) == (True, 1)
        assert client.send(Call("GET", server.url, 10)).is_success
        second_call.set()


def test_a_wait_beyond_the_deadline_is_left_to_the_caller(source_server):
    source_server.script(Reply("", 429, {"Retry-After": "60"}))
    with pytest.raises(SourceError) as failure:
        Http().within(30).get(source_server.url, {}, bytes)
    assert (failure.value.retry_after, len(source_server.requests)) == (60, 1)


def test_json_from_outside_holds_only_text_that_can_be_stored():
    assert read_json(rb'{"a\u0000": [{"b": "x\ud800y \ud83e\udea2"}, 1]}', dict) == {"a": [{"b": "xy 🪢"}, 1]}
